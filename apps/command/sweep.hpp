#pragma once

// The runs of `compare`: grid.cpp plans them, and sweep.cpp trains them.

#include "apps/command/commands.hpp"
#include "apps/run/comparison.hpp"

namespace tapewalk {

// compare.json: the settings of a comparison's folder, and the runs that it is meant to have.
struct SweepPlan {
  using Job = std::pair<std::string, std::int64_t>;  // A setting's name, and a seed.

  std::map<std::string, Choices> settings;  // By name.
  std::vector<Job> jobs;                    // Those of the latest command come first, in its order.

  static SweepPlan read(const Path& folder);
  void write(const Path& folder) const;
  static Path folder_of(const Job& job, const Path& comparison);
};

// One setting of a comparison, of `train` or of `reason`: all that it takes to run it on any seed.
struct Recipe {
  std::string command;
  Fields settings;
  int threads;  // For the whole comparison. Each run takes one.
  Choices origin;
  RunOptions options;
  std::function<Summary(std::int64_t seed, const RunOptions&)> run;
};

struct PlannedRun {
  std::shared_ptr<const Recipe> recipe;
  std::int64_t seed;
  Path folder;

  Fields settings() const;  // With its seed.
};

struct PlannedSweep {
  // Checks every combination of the varied values. Then makes the folder, or adds them to the
  // comparison that is there, and writes its plan. The program must outlive it.
  PlannedSweep(const Program& program, const Flags& flags);

  // Trains the runs that are not done yet, one on each thread, until all are or a stop is asked
  // for. The terminal and the folder's page show how far it has come. A run that fails is named,
  // and the others go on.
  void run(const Flags& flags) const;

  std::optional<OutputFolder> folder;
  std::vector<PlannedRun> runs;  // Each seed of all the settings before the next seed.
};

}  // namespace tapewalk
