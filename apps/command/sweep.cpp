#include "apps/command/sweep.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <nlohmann/json.hpp>

#include "apps/command/terminal.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// What the threads tell the terminal and the page.
class SweepProgress {
 public:
  SweepProgress(Path out, const Flags& flags, std::vector<Path> over, std::size_t to_do)
      : out_(std::move(out)), flags_(flags), unread_(std::move(over)), to_do_(to_do) {
    write_page(0, "It has just begun");
  }

  // A thread that finds another one here does not wait.
  void note(const Path& run, double fraction) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !display_.screen.is_due()) return;
    running_[run] = std::min(fraction, 1.0);
    show();
  }

  void finish(const Path& run, const std::string& failure) {
    const std::lock_guard lock(mutex_);
    running_.erase(run);
    unread_.push_back(run);
    if (!failure.empty()) display_.screen.say(fmt::format("Failed: {}: {}", run.string(), failure));
    // A metric that the runs do not log is refused now, and not after all of them.
    if (++done_ == 1) Measure::named(folded(flags_.metric), {read_run(run)});
    show();
  }

 private:
  void show() {
    double fraction = 1.0 * done_ / to_do_;
    for (const auto& [run, part] : running_) fraction += part / to_do_;
    const auto status = [&] { return fmt::format("{} of {}", done_, counted(to_do_, "run")); };
    display_.show(fraction, status);
    pacer_.if_due([&] {
      with_threads(1, [&] { write_page(fraction, status() + display_.time_left.text(fraction)); });
    });
  }

  // A run whose logs cannot be read yet sits out this page.
  void write_page(double fraction, const std::string& status) {
    for (const Path& run : std::exchange(unread_, {})) over_.push_back(read_run(run));
    StoredRuns runs = over_;
    for (const auto& [run, part] : running_) {
      try {
        runs.push_back(read_run(run));
      } catch (const Error&) {
        continue;
      }
    }
    Page page("A comparison");
    page.follow(fraction, status + ".");
    add_comparison(page, Comparison(runs, flags_.metric, flags_.pool));
    page.write(out_);
  }

  Path out_;
  const Flags& flags_;
  std::vector<Path> unread_;
  StoredRuns over_;
  std::map<Path, double> running_;
  std::size_t to_do_, done_ = 0;
  std::mutex mutex_;
  ProgressDisplay display_;
  Pacer pacer_;
};

// A run that could not even start must still count against its setting.
Summary record_failed_start(const PlannedRun& run, const std::string& cause) {
  if (exists(run.folder / "summary.json")) return Summary::read(run.folder);
  const OutputFolder folder(run.folder, "");
  write_file(folder / "config.json", config_json(run.settings()));
  write_json(folder / "origin.json", run.recipe->origin);
  Summary summary{.recent_return = NAN,
                  .mean_gradient_norm = NAN,
                  .failure = "it could not start: " + cause,
                  .out = run.folder};
  summary.write();
  return summary;
}

void run_job(const PlannedRun& run, SweepProgress& progress,
             const std::function<bool()>& should_stop) {
  RunOptions options = run.recipe->options;
  options.out = run.folder;
  options.resume = exists(run.folder / "config.json");
  options.with_report = false;
  options.should_stop = should_stop;
  bool has_started = false;
  options.on_progress = [&](double fraction) {
    has_started = true;
    progress.note(run.folder, fraction);
  };
  Summary summary;
  try {
    summary = run.recipe->run(run.seed, options);
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& problem) {
    const bool is_over = exists(run.folder / "summary.json");
    if (has_started || (exists(run.folder / "config.json") && !is_over)) throw;
    summary = record_failed_start(run, problem.what());
  }
  if (!summary.was_interrupted) progress.finish(run.folder, summary.failure);
}

}  // namespace

// A run that failed before is tried again, since its cause may have been mended.
void PlannedSweep::run(const Flags& flags) const {
  std::vector<PlannedRun> to_do;
  std::vector<Path> over;
  for (const PlannedRun& each : runs) {
    const bool is_done =
        exists(each.folder / "summary.json") && Summary::read(each.folder).failure.empty();
    is_done ? over.push_back(each.folder) : to_do.push_back(each);
  }
  if (to_do.empty()) return;

  SweepProgress progress(folder->path(), flags, over, to_do.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> is_abandoned = false;
  const auto should_stop = [&] { return stop_was_asked() || is_abandoned; };
  const auto take_jobs = [&](int /*thread*/) {
    for (std::size_t i = next++; i < to_do.size() && !should_stop(); i = next++) {
      try {
        with_context(to_do[i].folder.string(), [&] { run_job(to_do[i], progress, should_stop); });
      } catch (...) {
        is_abandoned = true;
        throw;
      }
    }
  };
  with_threads(to_do[0].recipe->threads, [&] { parallel_for(thread_count(), take_jobs); });
}

}  // namespace tapewalk
