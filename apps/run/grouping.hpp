#pragma once

#include "apps/run/stored_run.hpp"

namespace tapewalk {

// Runs that differ only in their seed.
struct RunGroup {
  StoredRuns runs;  // By seed.

  // What sets it apart. Every group has the same names here; a value is empty if it has none.
  std::vector<std::pair<std::string, std::string>> varied{};
  std::string label{};
};

// The groups are sorted by their settings, whatever the order of the runs. A run that is there
// twice counts once. Runs whose settings and seed agree but whose results differ were made by
// different code, so their settings make one group for each folder that they came from.
std::vector<RunGroup> group_runs(StoredRuns runs);

}  // namespace tapewalk
