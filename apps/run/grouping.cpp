#include "apps/run/grouping.hpp"

#include <map>
#include <set>

#include "base/text.hpp"

namespace tapewalk {
namespace {

// Sorts settings by their values, numbers as numbers.
using SortKey = std::vector<std::tuple<std::string, double, std::string>>;
SortKey sort_key(const StoredRun& run) {
  SortKey key;
  for (const StoredRun::Choice& each : run.choices) {
    key.emplace_back(each.name, to_number(split(each.value, ',')[0]).value_or(0), each.value);
  }
  return key;
}

std::string results_of(const StoredRun& run) {
  const Summary& summary = run.summary;
  std::string text = fmt::format("{} {} {}", summary.steps, summary.failure,
                                 summary.evaluation ? summary.evaluation->mean : 0);
  for (const History::Column& column : run.history.columns) {
    if (!column.name.starts_with("eval_")) text += fmt::format(" {}", column.mean);
  }
  return text;
}

std::string first_parts(const Path& path, int count) {
  Path start;
  for (const Path& part : path) {
    if (count-- > 0 && !part.empty()) start /= part;
  }
  return start.string();
}

// By the shortest start of their paths that leaves no seed with two results.
std::map<std::string, StoredRuns> split_by_origin(const StoredRuns& runs) {
  for (int depth = 0;; ++depth) {
    std::map<std::string, StoredRuns> origins;
    bool has_conflict = false;
    for (const auto& run : runs) {
      StoredRuns& origin = origins[first_parts(run->folder, depth)];
      if (origin.empty() || origin.back()->seed != run->seed) {
        origin.push_back(run);
      } else if (origin.back()->folder != run->folder) {
        has_conflict |= results_of(*origin.back()) != results_of(*run);
      }
    }
    if (!has_conflict) return origins;
  }
}

// Gives the groups their `varied` and `label`, from the settings for which `counts` says so.
template <class Counts>
bool label_groups(std::vector<RunGroup>& groups, const std::vector<std::string>& origins,
                  const Counts& counts) {
  std::vector<std::string> names;
  for (const RunGroup& group : groups) {
    for (const StoredRun::Choice& each : group.runs[0]->choices) {
      if (std::ranges::count(names, each.name) == 0) names.push_back(each.name);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return !counts(name); });
  const bool has_origins = std::ranges::count(origins, "") < std::ssize(origins);

  std::set<std::string> labels;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    RunGroup& group = groups[i];
    group.varied.clear();
    for (const std::string& name : names) {
      group.varied.emplace_back(name, group.runs[0]->choice(name));
    }
    if (has_origins) group.varied.emplace_back("from_folder", origins[i]);
    std::vector<std::string> parts;
    for (const auto& [name, value] : group.varied) {
      if (!value.empty()) parts.push_back(fmt::format("{}={}", name, value));
    }
    group.label = !parts.empty()       ? join(parts, " ")
                  : groups.size() == 1 ? "all runs"
                                       : "the others";
    labels.insert(group.label);
  }
  return labels.size() == groups.size();
}

// A value that differs only because the defaults of two algorithms differ is no part of a name,
// unless the groups cannot be told apart without it.
void name_groups(std::vector<RunGroup>& groups, const std::vector<std::string>& origins) {
  std::map<std::string, std::set<std::string>> values;
  std::map<std::string, std::size_t> users;
  std::set<std::string> chosen;
  for (const RunGroup& group : groups) {
    for (const StoredRun::Choice& each : group.runs[0]->choices) {
      values[each.name].insert(each.value);
      ++users[each.name];
      if (!each.is_default) chosen.insert(each.name);
    }
  }
  const auto was_varied = [&](const std::string& name) {
    return values[name].size() > 1 && chosen.contains(name);
  };
  const auto differs = [&](const std::string& name) {
    return values[name].size() > 1 || users[name] < groups.size();
  };
  if (!label_groups(groups, origins, was_varied)) label_groups(groups, origins, differs);
}

}  // namespace

std::vector<RunGroup> group_runs(StoredRuns runs) {
  std::ranges::sort(runs, {}, [](const auto& run) { return std::tie(run->seed, run->folder); });
  std::map<SortKey, StoredRuns> by_settings;
  for (const auto& run : runs) by_settings[sort_key(*run)].push_back(run);

  std::vector<RunGroup> groups;
  std::vector<std::string> origins;
  for (const auto& [key, alike] : by_settings) {
    for (const auto& [origin, its_runs] : split_by_origin(alike)) {
      groups.push_back({its_runs});
      origins.push_back(origin);
    }
  }
  name_groups(groups, origins);
  return groups;
}

}  // namespace tapewalk
