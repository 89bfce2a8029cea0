#include "apps/run/comparison.hpp"

#include <cmath>
#include <set>

#include "apps/run/run_page.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "rl/defaults.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

struct FinishedRun {
  Settings settings;
  Summary summary;
  History history;
};

// Sorts settings by their values, numbers as numbers, so that the folders' order does not matter.
using SortKey = std::vector<std::pair<double, std::string>>;
SortKey sort_key(const Settings& settings) {
  SortKey key;
  for (const Field& each : fields()) {
    const bool counts = each.is_in_use(settings) && each.name != "seed" && each.name != "threads";
    const std::string value = counts ? each.get(settings) : "";
    key.emplace_back(to_number(split(value, ',')[0]).value_or(0), value);
  }
  return key;
}

// NaN for a run that diverged, or that finished no episode.
double score_of(const FinishedRun& run, Metric metric) {
  const Curve& returns = run.history.curves.at("return");
  if (!run.summary.failure.empty()) return NAN;
  if (metric == Metric::evaluation && run.summary.evaluation) return run.summary.evaluation->mean;
  if (metric != Metric::average || returns.x.empty()) return run.summary.recent_return;
  Sample heights(100);
  for (int i = 0; i < 100; ++i) heights[i] = returns.at(run.summary.steps * (i + 0.5) / 100);
  return mean_of(heights);
}

// The median over all runs, where one that never solved the task counts as taking for ever.
std::optional<double> median_steps_to_solve(const Comparison::Setting& setting) {
  if (2 * setting.steps_to_solve.size() <= setting.scores.size()) return std::nullopt;
  Sample steps = setting.steps_to_solve;
  steps.resize(setting.scores.size(), 1e300);
  return quantile(steps, 0.5);
}

}  // namespace

Comparison::Comparison(const std::vector<Path>& folders, Metric metric) : metric_(metric) {
  require(!folders.empty(), "there are no finished runs to compare");
  std::vector<FinishedRun> runs(folders.size());
  parallel_for(std::ssize(folders), [&](int i) {
    const Summary summary = Summary::read(folders[i]);
    runs[i] = {read_config(folders[i] / "config.json"), summary,
               read_history(folders[i], summary.steps, {})};
  });

  // A seed that is there twice is the same run, and counts once.
  std::map<SortKey, std::map<std::int64_t, const FinishedRun*>> groups;
  for (const FinishedRun& run : runs) groups[sort_key(run.settings)][run.settings.seed] = &run;
  for (const auto& [key, by_seed] : groups) {
    Setting& setting = settings_.emplace_back(Setting{by_seed.begin()->second->settings});
    for (const auto& [seed, run] : by_seed) {
      setting.scores.push_back(score_of(*run, metric));
      setting.diverged += !run->summary.failure.empty();
      if (run->summary.steps_to_solve) {
        setting.steps_to_solve.push_back(*run->summary.steps_to_solve);
      }
      for (const auto& [column, curve] : run->history.curves) {
        setting.curves[column].push_back(curve);
      }
    }
  }
  name_settings();
  score_settings();
}

// A value that differs only because the defaults of two algorithms differ is no part of a name.
void Comparison::name_settings() {
  for (const Field& each : fields()) {
    std::set<std::string> values;
    bool was_chosen = each.name == "env" || each.name == "algo";
    for (const Setting& setting : settings_) {
      const Settings& own = setting.settings;
      if (!each.is_used_by(own.algo)) continue;
      values.insert(each.get(own));
      was_chosen |= each.get(own) != each.get(default_settings(own.env, own.algo));
    }
    if (values.size() < 2 || !was_chosen || each.name == "seed") continue;
    for (Setting& setting : settings_) {
      const std::string value = each.is_in_use(setting.settings) ? each.get(setting.settings) : "";
      setting.varied[each.name] = value;
      if (!value.empty()) {
        setting.label += fmt::format("{}{}={}", setting.label.empty() ? "" : " ", each.name, value);
      }
    }
  }
  if (settings_.size() == 1) settings_[0].label = "all runs";
}

// Leaving a diverged run out would flatter its setting.
void Comparison::score_settings() {
  double lowest = NAN;
  for (const Setting& setting : settings_) {
    for (const double score : setting.scores) lowest = std::fmin(lowest, score);
  }
  if (std::isnan(lowest)) {
    throw Failure("no run has a score: each one diverged, or finished no episode");
  }
  parallel_for(std::ssize(settings_), [&](int i) {
    Setting& setting = settings_[i];
    std::ranges::replace_if(
        setting.scores, [](double score) { return std::isnan(score); }, lowest);
    setting.score = interquartile_mean(setting.scores);
    setting.interval = bootstrap_interval(setting.scores, Random(0));
  });
}

std::string Comparison::method() const {
  const bool evaluated = metric_ == Metric::evaluation && settings_[0].settings.eval_episodes > 0;
  return fmt::format(
      "A run's score is {}. A setting's is the interquartile mean over its seeds, with a 95% "
      "bootstrap interval, which is too narrow below about 10 seeds. A run that diverged counts "
      "as the lowest score seen.",
      evaluated                    ? "its evaluation"
      : metric_ == Metric::average ? "the mean height of its learning curve"
                                   : "the mean of its last 20 training returns");
}

Table Comparison::scores_table() const {
  Table table{{{"setting", "seeds", "diverged", "score", "95% interval", "solved",
                "median steps to solve"}}};
  for (const Setting& each : settings_) {
    const bool has_score = each.diverged < std::ssize(each.scores);
    const bool has_interval = has_score && each.scores.size() > 1;
    const std::optional<double> steps = median_steps_to_solve(each);
    table.rows.push_back({each.label, readable(each.scores.size()), readable(each.diverged),
                          has_score ? readable(each.score) : "-",
                          has_interval ? fmt::format("{} to {}", readable(each.interval.low),
                                                     readable(each.interval.high))
                                       : "-",
                          readable(each.steps_to_solve.size()), steps ? readable(*steps) : "-"});
  }
  return table;
}

// Every pair on one environment is tested. Past six settings, only the best one's pairs are shown.
Table Comparison::contests_table() const {
  std::vector<const Setting*> ranked;
  ranked.reserve(settings_.size());
  for (const Setting& each : settings_) ranked.push_back(&each);
  std::ranges::stable_sort(ranked, std::greater(), [](const Setting* each) { return each->score; });

  std::vector<std::tuple<const Setting*, const Setting*, double>> pairs;
  Sample p_values;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    for (std::size_t j = i + 1; j < ranked.size(); ++j) {
      if (ranked[i]->settings.env != ranked[j]->settings.env) continue;
      const Contest result = contest(ranked[i]->scores, ranked[j]->scores);
      pairs.emplace_back(ranked[i], ranked[j], result.probability);
      p_values.push_back(result.p_value);
    }
  }
  p_values = holm_adjusted(p_values);

  Table table{{{"A", "B", "P(A beats B)", "p-value", "verdict"}}};
  std::map<std::string, const Setting*> best;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto [a, b, probability] = pairs[i];
    if (best.emplace(a->settings.env, a).first->second != a && ranked.size() > 6) continue;
    const char* verdict = p_values[i] >= 0.05 ? "the data cannot tell them apart"
                          : probability > 0.5 ? "A is better"
                                              : "B is better";
    table.rows.push_back({a->label, b->label, fmt::format("{:.2f}", probability),
                          fmt::format("{:.2g}", p_values[i]), verdict});
  }
  return table;
}

Table Comparison::csv_table() const {
  Table table{{{"setting"}}};
  for (const auto& [name, value] : settings_[0].varied) table.rows[0].push_back(name);
  table.rows[0].insert(table.rows[0].end(), {"seeds", "diverged", "iqm", "iqm_low", "iqm_high",
                                             "solved", "steps_to_solve"});
  for (const Setting& each : settings_) {
    std::vector<std::string> row{each.label};
    for (const auto& [name, value] : each.varied) row.push_back(value);
    const double missing = each.diverged < std::ssize(each.scores) ? 0 : NAN;
    for (const double value :
         {1.0 * each.scores.size(), 1.0 * each.diverged, each.score + missing,
          each.interval.low + missing, each.interval.high + missing,
          1.0 * each.steps_to_solve.size(), median_steps_to_solve(each).value_or(NAN)}) {
      row.push_back(std::isnan(value) ? "" : fmt::format("{:.10g}", value));
    }
    table.rows.push_back(row);
  }
  return table;
}

std::string Comparison::to_text() const {
  const Table contests = contests_table();
  return fmt::format("{}\n{}{}\n", scores_table().to_text(),
                     contests.rows.size() > 1 ? contests.to_text() + '\n' : "",
                     wrapped_text(method()));
}

void Comparison::write(const Path& folder, const std::string& command) const {
  write_file(folder / "summary.csv", csv_table().to_csv());

  const Settings& first = settings_[0].settings;
  Page page(settings_[0].varied.contains("env") ? "A comparison" : "A comparison on " + first.env);
  page.paragraph(method());
  page.table(scores_table());
  DotChart scores{"Scores, with 95% intervals", "interquartile mean over seeds"};
  for (const Setting& each : settings_) {
    if (each.diverged < std::ssize(each.scores)) {
      scores.rows.push_back({each.label, each.score, each.interval.low, each.interval.high});
    }
  }
  page.chart("scores", scores.to_svg());
  add_log_charts(page, [&](const std::string& column) {
    std::vector<Curve> curves;
    for (const Setting& each : settings_) {
      if (curves.size() < 28) curves.push_back(typical_curve(each.label, each.curves.at(column)));
    }
    return curves;
  });
  page.paragraph(
      "Each line is the interquartile mean over seeds, and its band holds the middle half of them. "
      "The charts of curves show at most the first 28 settings.");
  if (const Table contests = contests_table(); contests.rows.size() > 1) {
    page.heading("Which is better?");
    page.paragraph(
        "P(A beats B) is the chance that one run of A outscores one run of B. The p-values are "
        "Mann and Whitney's, with Holm's correction for the number of pairs; a verdict needs one "
        "below 0.05.");
    page.table(contests);
  }
  page.heading("To run it again");
  page.command(command);
  page.write(folder);
}

}  // namespace tapewalk
