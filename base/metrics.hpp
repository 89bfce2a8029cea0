#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapewalk {

// Named numbers to log. A name that is added several times stands for the mean of its values.
// Threads may add at the same time.
class Metrics {
 public:
  Metrics() = default;
  // These names come first, in this order, whenever they are added.
  explicit Metrics(const std::vector<std::string>& order);
  Metrics(const Metrics& other) : entries_(other.entries_) {}
  Metrics& operator=(const Metrics& other);

  void add(std::string_view name, double value, double weight = 1);
  void add(const Metrics& other);

  bool contains(std::string_view name) const { return find(name).has_value(); }
  double operator[](std::string_view name) const;  // Throws if it was not added.

  // Calls visit(name, value) for each, in the order in which they were first added.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const Entry& entry : entries_) {
      if (entry.weight > 0) visit(entry.name, entry.sum / entry.weight);
    }
  }

  void clear();  // Keeps the order and the memory.

 private:
  struct Entry {
    std::string name;
    double sum = 0, weight = 0;
  };
  Entry& entry_for(std::string_view name);
  std::optional<double> find(std::string_view name) const;

  std::vector<Entry> entries_;
  mutable std::mutex mutex_;
};

}  // namespace tapewalk
