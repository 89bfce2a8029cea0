#pragma once

// Training into a run folder: logs, checkpoints, the policy and the report.

#include "apps/report/drawings.hpp"
#include "apps/run/summary.hpp"
#include "rl/trainer.hpp"

namespace tapewalk {

struct RunOptions {
  Path out{};           // A new or empty folder; by default a new one under runs/.
  bool resume = false;  // Go on with the run in `out`, which must have these settings.
  Networks networks{};
  Drawing drawing{};  // For the replay; by default the environment's own.
  bool with_report = true;
  double checkpoint_seconds = 1;
  std::string program = "tapewalk";  // For the command that the report shows.

  // Called after every update. Returning false saves and stops.
  std::function<bool(Trainer&)> on_update{};
};

// A run that diverges keeps its logs and its last good files, and returns with `failure` set.
// Trouble with the disk throws a Failure.
Summary train(const Environment& environment, const Settings& settings,
              const RunOptions& options = {});

}  // namespace tapewalk
