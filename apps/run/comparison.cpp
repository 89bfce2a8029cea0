#include "apps/run/comparison.hpp"

#include <cmath>

#include "apps/run/history.hpp"
#include "apps/run/migrations.hpp"
#include "apps/run/resolve.hpp"
#include "base/parallel.hpp"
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

constexpr double significance = 0.05;

// The best measure that every run has. Two measures in one table would differ by themselves.
Measure evaluation_of(const StoredRuns& healthy) {
  const auto has_score = [](const auto& run) { return !std::isnan(run->summary.score()); };
  const auto was_never_sampled = [](const auto& run) {
    return !run->summary.sampled && run->summary.eval_warning.empty();
  };
  if (!std::ranges::all_of(healthy, has_score)) {
    Measure recent = Measure::named("recent", {});
    if (std::ranges::any_of(healthy, has_score)) {
      recent.description += ", since not every run has an evaluation";
    }
    return recent;
  }
  const std::string start = "its last policy's mean return on fresh episodes";
  if (std::ranges::any_of(healthy, was_never_sampled)) {
    return {"eval_return", start +
                               " with the most likely action, since not every run was also "
                               "evaluated with sampled actions"};
  }
  return {"evaluation", start +
                            ", with the most likely action or with sampled actions, whichever did "
                            "better on other episodes"};
}

void score_setting(Comparison::Setting& setting, const Measure& measure) {
  for (const auto& run : setting.runs) {
    if (run->summary.solved_at) setting.solved_at = run->summary.solved_at;
    if (!run->is_over) continue;
    setting.scores.push_back(measure.of(*run));
    if (run->summary.steps_to_solve) setting.steps_to_solve.push_back(*run->summary.steps_to_solve);
  }
  if (setting.scores.empty()) return;
  setting.failed = std::ranges::count(setting.scores, no_score);
  setting.score = interquartile_mean(setting.scores);
  setting.interval = bootstrap_interval(setting.scores, Random(0));
}

std::vector<Comparison::Verdict> verdicts_on(const Comparison& comparison) {
  const std::vector<Comparison::Setting>& settings = comparison.settings;
  using Verdict = Comparison::Verdict;
  std::vector<Verdict> verdicts;
  for (const auto& [env, ranking] : comparison.rankings) {
    for (std::size_t i = 0; i < (ranking.size() > 6 ? 1 : ranking.size()); ++i) {
      for (std::size_t j = i + 1; j < ranking.size(); ++j) {
        verdicts.push_back({ranking[i], ranking[j], 0, 1, Verdict::cannot_tell});
      }
    }
  }
  Sample p_values(verdicts.size());
  parallel_for(std::ssize(verdicts), [&](int i) {
    const RankTest test =
        mann_whitney(settings[verdicts[i].a].scores, settings[verdicts[i].b].scores);
    verdicts[i].probability = test.probability;
    p_values[i] = test.p_value;
  });
  p_values = holm_adjusted(p_values);

  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    Verdict& verdict = verdicts[i];
    verdict.p_value = p_values[i];
    const double smallest =
        smallest_p_value(settings[verdict.a].scores.size(), settings[verdict.b].scores.size());
    if (verdict.p_value < significance) {
      verdict.kind = verdict.probability > 0.5 ? Verdict::a_is_higher : Verdict::b_is_higher;
    } else if (smallest * verdicts.size() >= significance) {
      verdict.kind = Verdict::too_few_seeds;
    }
  }
  return verdicts;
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

Measure Measure::named(const std::string& name, StoredRuns runs) {
  const auto of_reasoning = std::ranges::count_if(runs, &StoredRun::is_reasoning);
  require(of_reasoning == 0 || of_reasoning == std::ssize(runs),
          "runs of `reason` and runs of `train` have no score in common: report on them apart");
  std::erase_if(runs, [](const auto& run) { return !run->is_over || run->has_failed(); });
  if (of_reasoning > 0 && (name == "evaluation" || name == "accuracy")) {
    return {"evaluation", "its last model's accuracy on fresh prompts"};
  }
  if (name == "evaluation") return evaluation_of(runs);
  if (name == "recent" || name == "return") {
    return {"recent", "the mean of its last 20 training returns"};
  }
  if (name == "average") return {name, "the mean height of its learning curve"};

  // A run that finished no episode cannot have an episode's column, and gets no score by it.
  for (const auto& run : runs) {
    if (run->figures.contains(name) || run->history.episodes == 0) continue;
    std::vector<std::string> names;
    for (const auto& figure : run->figures) names.push_back(figure.first);
    fail("--metric: the run in {} has no \"{}\". It has: {}", run->folder.string(), name,
         join(names));
  }
  if (name == "best") {
    return {name, "the mean return of its best policy along the way, on fresh episodes"};
  }
  if (!name.starts_with("eval_")) return {name, "the mean of its last 20 values of " + name, false};
  return {name, fmt::format("the {} of its last policy", name), name.starts_with("eval_return")};
}

double Measure::of(const StoredRun& run) const {
  const double score =
      run.has_failed() || !run.figures.contains(figure) ? NAN : run.figures.at(figure);
  return std::isnan(score) ? no_score : score;
}

Comparison::Comparison(const StoredRuns& runs, const std::string& metric, bool pools_origins)
    : measure(Measure::named(folded(metric), runs)), settings(group_runs(runs, pools_origins)) {
  parallel_for(std::ssize(settings), [&](int i) { score_setting(settings[i], measure); });
  for (std::size_t i = 0; i < settings.size(); ++i) {
    if (!settings[i].scores.empty()) rankings[settings[i].runs[0]->problem()].push_back(i);
  }
  for (auto& [env, ranking] : rankings) {
    std::ranges::stable_sort(ranking, std::greater(), [&](std::size_t i) {
      const Setting& each = settings[i];
      return std::tuple(each.score, -1.0 * each.failed / each.scores.size(), mean_of(each.scores));
    });
  }
  verdicts = verdicts_on(*this);
}

std::optional<double> Comparison::Setting::median_steps_to_solve() const {
  if (2 * steps_to_solve.size() <= scores.size()) return std::nullopt;
  Sample steps = steps_to_solve;
  steps.resize(scores.size(), 1e300);
  return quantile(steps, 0.5);
}

// Runs that are not over stand in only until one of them is.
Curve Comparison::Setting::curve_of(const std::string& column) const {
  std::vector<Curve> curves;
  for (const auto& run : runs) {
    const History::Column* found = run->history.find(column);
    if (found != nullptr && (run->is_over || scores.empty())) {
      curves.push_back(found->curve);
    }
  }
  return typical_curve(label, curves);
}

int Comparison::seeds_needed() const {
  int seeds = 1;
  while (smallest_p_value(seeds, seeds) * verdicts.size() >= significance) ++seeds;
  return seeds;
}

std::vector<std::string> Comparison::columns() const {
  std::vector<const History*> histories;
  for (const Setting& each : settings) {
    for (const auto& run : each.runs) histories.push_back(&run->history);
  }
  return charted_columns(histories);
}

std::string Comparison::text_of(const Verdict& verdict) const {
  if (verdict.kind == Verdict::cannot_tell) return "the data cannot tell them apart";
  if (verdict.kind == Verdict::too_few_seeds) return "too few seeds: cannot tell them apart";
  return fmt::format("{} is {}", verdict.kind == Verdict::a_is_higher ? "A" : "B",
                     measure.is_a_return ? "better" : "higher");
}

}  // namespace tapewalk
