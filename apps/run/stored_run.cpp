#include <cmath>

#include "apps/run/comparison.hpp"
#include "apps/run/migrations.hpp"
#include "apps/run/resolve.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// A run that failed took some steps after its last logged update.
void require_whole_logs(const StoredRun& run) {
  require(run.history.episodes == run.summary.episodes,
          "{} is cut short or changed: it has {} episodes, and the run had {}",
          (run.folder / "episodes.csv").string(), run.history.episodes, run.summary.episodes);
  require(run.history.steps == run.summary.steps || run.has_failed(),
          "{} is cut short or changed: it ends at step {}, and the run took {}",
          (run.folder / "updates.csv").string(), run.history.steps, run.summary.steps);
}

double average_return_of(const StoredRun& run) {
  const History::Column* returns = run.history.find("return");
  if (returns == nullptr) return NAN;
  Sample heights(100);
  for (int i = 0; i < 100; ++i) heights[i] = returns->curve.at(run.summary.steps * (i + 0.5) / 100);
  return mean_of(heights);
}

}  // namespace

std::shared_ptr<const StoredRun> read_run(const Path& folder) {
  StoredRun run{folder, upgraded_settings(read_choices(folder / "config.json"))};
  run.seed = parse_whole_number(run.choices["seed"], 0, 1e15);
  run.choices.erase("seed");
  run.is_reasoning = is_of_reasoning(run.choices);
  run.choices.emplace(run.is_reasoning ? "task" : "env", "");
  run.origin = read_origin(folder);
  run.is_over = exists(folder / "summary.json");
  if (run.is_over) run.summary = Summary::read(folder);
  upgrade_summary(run.summary, run.problem());
  if (run.summary.steps > 0 || !run.has_failed()) {
    run.history = read_history(folder, {}, !run.is_over);
  }
  if (run.is_over) require_whole_logs(run);

  run.figures = run.summary.evaluated();
  run.figures.insert({{"evaluation", run.summary.score()},
                      {"recent", run.summary.recent_return},
                      {"average", average_return_of(run)}});
  if (run.summary.best) run.figures["best"] = run.summary.best->score;
  for (History::Column& column : run.history.columns) {
    run.figures.emplace(column.name, column.recent);
    column.curve = {"", column.curve.x, column.curve.y};  // Between runs, the band is the seeds'.
  }
  return std::make_shared<StoredRun>(std::move(run));
}

}  // namespace tapewalk
