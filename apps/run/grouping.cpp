// Which runs belong together, and what to call them.

#include <set>

#include "apps/run/comparison.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// These choose the defaults of the other settings.
bool is_leading(const std::string& name) {
  return name == "env" || name == "algo" || name == "task" || name == "network";
}

// The order in which names sort the groups and stand in their labels.
std::pair<int, std::string> rank_of(const std::string& name) {
  return {name == "env" ? 0 : is_leading(name) ? 1 : name.ends_with("_hash") ? 3 : 2, name};
}

// Sorts settings by their values, numbers as numbers.
auto sort_key(const Choices& choices) {
  std::map<std::pair<int, std::string>, std::pair<double, std::string>> key;
  for (const auto& [name, value] : choices) {
    key[rank_of(name)] = {to_number(split(value, ',')[0]).value_or(0), value};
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
std::map<std::string, StoredRuns> split_by_folder(const StoredRuns& runs) {
  for (int depth = 0;; ++depth) {
    std::map<std::string, StoredRuns> folders;
    bool has_conflict = false;
    for (const auto& run : runs) {
      StoredRuns& alike = folders[first_parts(run->folder, depth)];
      if (alike.empty() || alike.back()->seed != run->seed) {
        alike.push_back(run);
      } else if (alike.back()->folder != run->folder) {
        has_conflict |= results_of(*alike.back()) != results_of(*run);
      }
    }
    if (!has_conflict) return folders;
  }
}

// The names that a label needs. A value that differs only between two algorithms, environments or
// networks, as their defaults do, is left out, unless the groups cannot be told apart without it.
std::vector<std::string> names_to_show(std::vector<Choices>& groups) {
  std::set<std::string> names;
  for (const Choices& group : groups) {
    for (const auto& each : group) names.insert(each.first);
  }
  // Whether two groups that agree in all of `given` differ in `name`.
  const auto varies = [&](const std::string& name, const std::vector<std::string>& given,
                          bool counts_absence) {
    std::map<Choices, std::string> first_values;
    return std::ranges::any_of(groups, [&](Choices& group) {
      if (group[name].empty() && !counts_absence) return false;
      Choices key;
      for (const std::string& each : given) key[each] = group[each];
      return first_values.emplace(key, group[name]).first->second != group[name];
    });
  };
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    const bool always_counts = is_leading(name) || name == "program_hash";
    if (always_counts
            ? varies(name, {}, false)
            : name != "start_hash" && varies(name, {"env", "algo", "task", "network"}, false)) {
      shown.push_back(name);
    }
  }
  for (const std::string& name : names) {
    if (varies(name, shown, true)) shown.push_back(name);
  }
  std::ranges::sort(shown, {}, rank_of);
  return shown;
}

}  // namespace

std::vector<Comparison::Setting> group_runs(StoredRuns runs, bool pools_origins) {
  std::ranges::sort(runs, {}, [](const auto& run) { return std::tie(run->seed, run->folder); });
  const auto identity_of = [&](const StoredRun& run) {
    Choices all = run.choices;
    if (!pools_origins) all.insert(run.origin.begin(), run.origin.end());
    return all;
  };
  std::map<decltype(sort_key({})), StoredRuns> by_identity;
  for (const auto& run : runs) by_identity[sort_key(identity_of(*run))].push_back(run);

  std::vector<Comparison::Setting> groups;
  std::vector<Choices> values;
  for (const auto& [key, alike] : by_identity) {
    for (const auto& [folder, its_runs] : split_by_folder(alike)) {
      groups.push_back({its_runs});
      values.emplace_back(identity_of(*alike[0]))["from_folder"] = folder;
    }
  }
  const std::vector<std::string> names = names_to_show(values);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    std::vector<std::string> parts;
    for (const std::string& name : names) {
      groups[i].varied.emplace_back(name, values[i][name]);
      if (!values[i][name].empty()) parts.push_back(fmt::format("{}={}", name, values[i][name]));
    }
    if (parts.empty()) parts.emplace_back(groups.size() == 1 ? "all runs" : "the others");
    groups[i].label = join(parts, " ");
  }
  return groups;
}

}  // namespace tapewalk
