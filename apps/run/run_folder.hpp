#pragma once

#include <deque>

#include "apps/report/page.hpp"
#include "apps/run/folder.hpp"
#include "apps/run/history.hpp"
#include "apps/run/log.hpp"
#include "apps/run/run.hpp"
#include "apps/run/timing.hpp"

namespace tapewalk {

// What decides a run beside its settings. Runs are pooled only if all of this agrees. Hashes by
// name, as a run's origin.json has them:
//   program_hash  of the running program's file, with every network and algorithm in it
//   source_hash   of a Python environment's source
//   start_hash    of the starting weights, where the program and the seed do not decide them
Choices origin_of_program();

// One that goes on from a checkpoint has its start_hash already, and its start may be gone.
Choices origin_of(const Trainer& trainer, const Networks& networks, Trainer::Start start);

struct Progress {
  std::int64_t steps, episodes, updates, gradient_steps;
  double fraction;  // Of the budget.
};

// The folder of a run of `train` or `reason`: its config, logs, checkpoint, page and summary. A run
// adds its logs, and then calls open(), repeat() and close().
class RunFolder {
 public:
  struct Run {
    std::string command, name, title;  // "train", "CartPole-v1-ppo", "PPO on CartPole-v1"
    Fields settings;
    Choices origin;
    std::function<Progress()> progress;
    std::function<void(Archive&)> visit;  // Names all that a checkpoint holds.
    std::function<void(Page&, const Summary&, const History&)> add_results;  // So far.
  };
  RunFolder(Run run, const RunOptions& options);

  Path operator/(const std::string& name) const { return folder_ / name; }
  Log& add_log(const std::string& name, std::vector<std::string> first_columns);

  // If the run is resumed, reads its checkpoint; `respell` gives its stored settings as `settings`
  // would have them. No file is changed if it cannot go on, which throws, or if it is over and
  // nothing more is asked of it, which gives false.
  bool open(const std::function<Choices(const Choices&)>& respell);

  // Calls `update` until the budget is used or a stop is asked for, which a false from it does too.
  // Now and then, and at the end, saves a checkpoint and calls `save_weights`.
  void repeat(const std::function<bool()>& update, const std::function<void()>& save_weights);

  // Whatever a user's code throws in `work` becomes a Divergence, and so ends only this run.
  void guarded(const char* what, const std::function<void()>& work);

  Summary close();  // Writes the page, and the summary unless the run was stopped.

  Summary summary;

 private:
  bool restore(Choices stored);
  std::string command(std::vector<std::string> flags) const;
  std::string command_to_go_on(const Path& folder) const;
  void save_checkpoint();
  History take_stock();
  void show_progress();
  void write_page(Page page, const History& history) const;

  Run run_;
  const RunOptions& options_;
  OutputFolder folder_;
  std::deque<Log> logs_;
  bool is_restored_ = false;
  TimeLeft time_left_;
};

}  // namespace tapewalk
