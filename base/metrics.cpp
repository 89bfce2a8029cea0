#include "base/metrics.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace tapewalk {

Metrics::Metrics(const std::vector<std::string>& order) {
  for (const std::string& name : order) entry_for(name);
}

Metrics& Metrics::operator=(const Metrics& other) {
  if (this != &other) entries_ = other.entries_;
  return *this;
}

void Metrics::add(std::string_view name, double value, double weight) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entry_for(name);
  entry.sum += weight * value;
  entry.weight += weight;
}

void Metrics::add(const Metrics& other) {
  for (const Entry& entry : other.entries_) {
    if (entry.weight > 0) add(entry.name, entry.sum / entry.weight, entry.weight);
  }
}

std::optional<double> Metrics::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  if (found == entries_.end() || found->weight <= 0) return std::nullopt;
  return found->sum / found->weight;
}

double Metrics::operator[](std::string_view name) const {
  require(contains(name), "there is no metric \"{}\"", name);
  return find(name).value_or(0);
}

void Metrics::clear() {
  for (Entry& entry : entries_) entry.sum = entry.weight = 0;
}

Metrics::Entry& Metrics::entry_for(std::string_view name) {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  if (found != entries_.end()) return *found;
  return entries_.emplace_back(Entry{std::string(name)});
}

}  // namespace tapewalk
