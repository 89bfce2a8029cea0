#pragma once

// Training into a run folder: logs, checkpoints, the policy and the report.

#include "apps/report/drawings.hpp"
#include "apps/run/summary.hpp"
#include "rl/training/trainer.hpp"

namespace tapewalk {

struct RunOptions {
  Path out{};  // A new or empty folder; by default a new one under runs/.
  // Go on with the run in `out`. It must have these settings, but for those that may change.
  bool resume = false;
  Networks networks{};
  std::optional<Scene> scene{};  // For the replays; by default the built-in one.
  bool with_report = true;
  double checkpoint_seconds = 1;
  std::string program{};  // If a program can repeat the run, the report shows that command.
  std::vector<std::string> flags{};  // What that command needs beside the settings.

  // Called once the folder and its page are there.
  std::function<void(const Path& folder)> on_start{};
  // Called after every update. Returning false saves and stops.
  std::function<bool(Trainer&)> on_update{};
  // Called after every update, with the fraction of the budget that is used.
  std::function<void(double)> on_progress{};
  // Asked after every update, and all through an evaluation. Returning true saves and stops.
  std::function<bool()> should_stop{};
};

// The budget, the threads and the evaluations: none of them changes what has been learned.
bool may_change_on_resuming(const std::string& name);

// A run that diverges, or whose environment or network throws, keeps its logs and its last good
// files, and returns with `failure` set. Trouble with the disk throws a Failure.
Summary train(const Environment& environment, const Settings& settings,
              const RunOptions& options = {});

std::string results_text(const Summary& summary);  // As its page has them, for a terminal.

}  // namespace tapewalk
