#pragma once

#include "apps/run/folder.hpp"
#include "apps/run/log.hpp"
#include "apps/run/run.hpp"
#include "apps/run/run_page.hpp"
#include "apps/run/timing.hpp"

namespace tapewalk {

// What every kind of run does with its folder: the config, checkpoints, going on from one, the page
// and the summary. A subclass brings the learning.
class FolderRun {
 public:
  // `choices` are the run's settings, and `config` is the same as the text of a config.json.
  FolderRun(const std::string& name, const RunOptions& options, Choices choices,
            std::string config);
  virtual ~FolderRun() = default;

  Summary work();

  virtual void visit(Archive& state) = 0;  // For a checkpoint.

 protected:
  struct Standing {
    std::int64_t steps, gradient_steps;
    double fraction;  // Of the budget.
    bool is_done;
  };
  virtual Standing standing() const = 0;
  virtual std::string how_far() const { return fmt::format("{} steps", standing().steps); }
  virtual Choices choices_in(const Path& config) const = 0;
  virtual std::vector<Log*> logs() = 0;

  virtual void start_afresh() {}
  virtual void go_on_from(const Log::Notes& notes);  // After the checkpoint has been visited.
  virtual void before_update() {}                    // And once more, after the last.
  virtual bool update() = 0;                         // Returning false saves and stops.
  virtual void save_weights() = 0;
  virtual void evaluate() = 0;         // At the end, into the summary.
  virtual void complete_report() {}    // Of a run that went well.
  virtual void keep_what_is_good() {}  // Of one that failed.

  bool should_stop() const { return options_.should_stop && options_.should_stop(); }

  // Whatever a user's code throws in `work` ends this run, and only this run.
  void guarded(const char* what, const std::function<void()>& work) const;

  const RunOptions& options_;
  const OutputFolder folder_;
  RunReport report_{};
  Summary& summary_ = report_.summary;

 private:
  void begin();
  void resume();
  void restore(const Path& checkpoint);
  void require_larger_budget(const Choices& before) const;
  void learn();
  void save();
  void take_stock();
  void show_progress();

  Choices choices_;
  std::string config_;
  TimeLeft time_left_;
};

}  // namespace tapewalk
