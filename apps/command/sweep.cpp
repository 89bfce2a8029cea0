#include "apps/command/sweep.hpp"

#include <atomic>
#include <cmath>
#include <mutex>

#include "apps/command/terminal.hpp"
#include "apps/run/comparison_report.hpp"
#include "apps/run/timing.hpp"
#include "base/parallel.hpp"

namespace tapewalk {
namespace {

// What the threads tell the terminal and the page.
class SweepProgress {
 public:
  SweepProgress(Path out, std::string metric, std::vector<Path> over, std::size_t to_do)
      : out_(std::move(out)), metric_(std::move(metric)), unread_(std::move(over)), to_do_(to_do) {
    write_page(0);
  }

  // A thread that finds another one here does not wait.
  void note(const Path& run, double fraction) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || !screen_.is_due()) return;
    running_[run] = std::min(fraction, 1.0);
    show();
  }

  void finish(const Path& run, const std::string& failure) {
    const std::lock_guard lock(mutex_);
    running_.erase(run);
    unread_.push_back(run);
    if (!failure.empty()) screen_.say(fmt::format("Failed: {}: {}", run.string(), failure));
    // A metric that the runs do not log is refused now, and not after all of them.
    if (++done_ == 1) Measure(metric_, {read_run(run)});
    show();
  }

 private:
  void show() {
    double fraction = 1.0 * done_ / to_do_;
    for (const auto& [run, part] : running_) fraction += part / to_do_;
    status_ = fmt::format("{} of {}{}", done_, counted(to_do_, "run"), time_left_.text(fraction));
    const int tenths = static_cast<int>(10 * fraction);
    if (screen_.is_terminal() || tenths > tenths_shown_) {
      screen_.draw({fmt::format("{}  {}", progress_bar(fraction), status_)});
    }
    tenths_shown_ = tenths;
    pacer_.if_due([&] { with_threads(1, [&] { write_page(fraction); }); });
  }

  // A run whose logs cannot be read yet sits out this page.
  void write_page(double fraction) {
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
    page.follow(fraction, status_ + ".");
    add_comparison(page, Comparison(runs, metric_));
    page.write(out_);
  }

  Path out_;
  std::string metric_, status_ = "It has just begun";
  std::vector<Path> unread_;
  StoredRuns over_;
  std::map<Path, double> running_;
  std::size_t to_do_, done_ = 0;
  int tenths_shown_ = -1;
  std::mutex mutex_;
  Screen screen_{stderr};
  Pacer pacer_;
  TimeLeft time_left_;
};

// A run that could not even start must still count against its setting.
Summary record_failed_start(const std::string& config, const Path& path, const std::string& cause) {
  if (exists(path / "summary.json")) return Summary::read(path);
  const OutputFolder folder = OutputFolder::create(path, "");
  write_file(folder / "config.json", config);
  Summary summary{.recent_return = NAN,
                  .mean_gradient_norm = NAN,
                  .failure = "it could not start: " + cause,
                  .out = path};
  summary.write();
  return summary;
}

Summary run_job(const Recipe& recipe, std::int64_t seed, const Path& folder,
                SweepProgress& progress, const std::atomic<bool>& is_abandoned) {
  RunOptions options = recipe.options;
  options.out = folder;
  options.resume = exists(folder / "config.json");
  options.with_report = false;
  options.should_stop = [&] { return stop_was_asked() || is_abandoned; };
  bool has_started = false;
  options.on_progress = [&](double fraction) {
    has_started = true;
    progress.note(folder, fraction);
  };
  try {
    return recipe.run(seed, options);
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& problem) {
    if (has_started || (exists(folder / "config.json") && !exists(folder / "summary.json"))) throw;
    return record_failed_start(recipe.config(seed), folder, problem.what());
  }
}

}  // namespace

// A run that failed before is tried again, since its cause may have been mended.
void run_sweep(const Grid& grid, const Path& out, const std::string& metric) {
  std::vector<SweepPlan::Job> jobs = grid.jobs();
  std::vector<Path> over;
  std::erase_if(jobs, [&](const SweepPlan::Job& job) {
    const Path folder = job.folder_in(out);
    const bool is_done = exists(folder / "summary.json") && Summary::read(folder).failure.empty();
    if (is_done) over.push_back(folder);
    return is_done;
  });
  if (jobs.empty()) return;

  SweepProgress progress(out, metric, over, jobs.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> is_abandoned = false;
  const auto take_jobs = [&](int /*thread*/) {
    for (std::size_t i = next++; i < jobs.size() && !stop_was_asked() && !is_abandoned;
         i = next++) {
      const Path folder = jobs[i].folder_in(out);
      try {
        const Summary summary = with_context(folder.string(), [&] {
          return run_job(grid.recipe_for(jobs[i]), jobs[i].seed, folder, progress, is_abandoned);
        });
        if (!summary.was_interrupted) progress.finish(folder, summary.failure);
      } catch (...) {
        is_abandoned = true;
        throw;
      }
    }
  };
  with_threads(grid.threads(), [&] { parallel_for(thread_count(), take_jobs); });
}

}  // namespace tapewalk
