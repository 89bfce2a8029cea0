// A comparison for people.

#include "apps/run/comparison_report.hpp"

#include "apps/run/log_charts.hpp"

namespace tapewalk {
namespace {

using Setting = Comparison::Setting;

constexpr std::size_t max_curves = 28;

std::string score_text(double score) { return score == no_score ? "failed" : readable(score); }

bool has_failures(const Comparison& comparison) {
  return std::ranges::any_of(comparison.settings, [](const Setting& s) { return s.failed > 0; });
}

bool has_marks(const Comparison& comparison) {
  return std::ranges::any_of(comparison.settings,
                             [](const Setting& s) { return bool(s.solved_at); });
}

// The mark, if all the settings have the same one.
std::optional<double> common_mark(const Comparison& comparison) {
  const std::optional<double> mark = comparison.settings[0].solved_at;
  const auto agrees = [&](const Setting& each) { return each.solved_at == mark; };
  return std::ranges::all_of(comparison.settings, agrees) ? mark : std::nullopt;
}

// Its columns are listed once, each with what it means. One that would say nothing is left out.
struct ScoresTable {
  explicit ScoresTable(const Comparison& comparison);

  Table table;
  Glossary glossary;
};

ScoresTable::ScoresTable(const Comparison& comparison) {
  table.rows.resize(comparison.settings.size() + 1);
  const auto column = [&](const std::string& name, const std::string& meaning, const auto& cell) {
    table.rows[0].push_back(name);
    if (!meaning.empty()) glossary.emplace_back(name, meaning);
    for (std::size_t i = 0; i < comparison.settings.size(); ++i) {
      table.rows[i + 1].push_back(cell(comparison.settings[i]));
    }
  };
  column("setting", "", [](const Setting& each) { return each.label; });
  column("score",
         fmt::format("The interquartile mean over the seeds: the mean of their middle half. A "
                     "run's score is {}.",
                     comparison.measure.description()),
         [](const Setting& each) { return each.scores.empty() ? "-" : score_text(each.score); });
  column("95% interval", "Of the score, by the bootstrap. Below about 10 seeds it is too narrow.",
         [](const Setting& each) {
           if (each.scores.size() < 2 || each.score == no_score) return std::string("-");
           return score_text(each.interval.low) + " to " + score_text(each.interval.high);
         });
  column("seeds", "", [](const Setting& each) { return readable(each.scores.size()); });
  if (has_failures(comparison)) {
    column("failed",
           "Runs that diverged, threw an exception, or finished no episode to be scored by. Each "
           "ranks below every other run. If over a quarter fail, the setting has no score.",
           [](const Setting& each) { return readable(each.failed); });
  }
  if (!has_marks(comparison)) return;
  const std::optional<double> mark = common_mark(comparison);
  const std::string the_mark = mark ? "the mark of " + readable(*mark) : "their task's mark";
  if (comparison.measure.can_meet_the_mark()) {
    column("solved", fmt::format("Runs whose score is at or above {}.", the_mark),
           [](const Setting& each) {
             const auto solves = [&](double score) { return score >= each.solved_at; };
             return each.solved_at ? readable(std::ranges::count_if(each.scores, solves)) : "-";
           });
  }
  column("reached in training",
         fmt::format("Runs in which the mean of 20 training episodes was at {} at some time. A "
                     "run can get there and then fall back, or stay below it while it explores "
                     "and still score well.",
                     the_mark),
         [](const Setting& each) {
           return each.solved_at ? readable(each.steps_to_solve.size()) : "-";
         });
  column("median steps", "Until then, if most runs got there.", [](const Setting& each) {
    const std::optional<double> steps = each.median_steps_to_solve();
    return steps ? readable(*steps) : "-";
  });
}

Table verdicts_table(const Comparison& comparison) {
  Table table{{{"A", "B", "P(A > B)", "p-value", "verdict"}}};
  for (const Comparison::Verdict& each : comparison.verdicts) {
    table.rows.push_back({comparison.settings[each.a].label, comparison.settings[each.b].label,
                          fmt::format("{:.2f}", each.probability),
                          fmt::format("{:.2g}", each.p_value), verdict_text(comparison, each)});
  }
  return table;
}

Glossary verdicts_glossary(const Comparison& comparison) {
  Glossary glossary{
      {"P(A > B)", "The chance that one run of A outscores one run of B."},
      {"p-value", fmt::format("By Mann and Whitney's test, with Holm's correction for "
                              "the {} shown. A verdict needs one below 0.05.",
                              counted(comparison.verdicts.size(), "pair"))}};
  if (std::ranges::count(comparison.verdicts, Comparison::Verdict::too_few_seeds,
                         &Comparison::Verdict::kind) > 0) {
    glossary.emplace_back(
        "too few seeds",
        fmt::format("Even a clean win could be chance, so more seeds are needed: at least {} of "
                    "each setting.",
                    comparison.seeds_needed()));
  }
  return glossary;
}

// Runs that are not over stand in only until one of them is.
Curve curve_of(const Setting& setting, const std::string& column) {
  std::vector<Curve> curves;
  for (const auto& run : setting.runs) {
    const History::Column* found = run->history.find(column);
    if (found != nullptr && (run->is_over || setting.scores.empty())) {
      curves.push_back(found->curve);
    }
  }
  return typical_curve(setting.label, curves);
}

void add_curves(Page& page, const Comparison& comparison) {
  const auto shown =
      std::span(comparison.settings).first(std::min(comparison.settings.size(), max_curves));
  std::vector<const History*> histories;
  for (const Setting& each : shown) {
    for (const auto& run : each.runs) histories.push_back(&run->history);
  }
  const std::vector<std::string> columns = charted_columns(histories);
  if (columns.empty()) return;
  page.heading("Learning");
  page.paragraph(fmt::format(
      "Each line is the interquartile mean over seeds, and its band holds the middle half of them. "
      "Choose a name in a legend to pick out its curves.{}",
      shown.size() < comparison.settings.size() ? " These are the first 28 settings." : ""));
  const bool is_of_replies =
      std::ranges::all_of(shown, [](const Setting& each) { return each.runs[0]->is_reasoning; });
  for (const std::string& column : columns) {
    std::vector<Curve> curves;
    for (const Setting& each : shown) curves.push_back(curve_of(each, column));
    page.chart(column, is_of_replies ? reasoning_chart(column, curves)
                                     : log_chart(column, curves, common_mark(comparison)));
  }
}

}  // namespace

std::string verdict_text(const Comparison& comparison, const Comparison::Verdict& verdict) {
  using Verdict = Comparison::Verdict;
  if (verdict.kind == Verdict::cannot_tell) return "the data cannot tell them apart";
  if (verdict.kind == Verdict::too_few_seeds) return "too few seeds: cannot tell them apart";
  return fmt::format("{} is {}", verdict.kind == Verdict::a_is_higher ? "A" : "B",
                     comparison.measure.is_a_return() ? "better" : "higher");
}

std::string comparison_text(const Comparison& comparison) {
  const ScoresTable scores(comparison);
  std::string text =
      fmt::format("{}\n{}\n", scores.table.to_text(), glossary_text(scores.glossary));
  if (comparison.verdicts.empty()) return text;
  return fmt::format("{}{}\n{}\n", text, verdicts_table(comparison).to_text(),
                     glossary_text(verdicts_glossary(comparison)));
}

void add_comparison(Page& page, const Comparison& comparison) {
  if (comparison.settings.empty()) return;
  const ScoresTable scores(comparison);
  page.table(scores.table);
  page.glossary(scores.glossary);
  DotChart dots{"Scores, with 95% intervals", "interquartile mean over seeds"};
  for (int i = 0; i < std::ssize(comparison.settings); ++i) {
    const Setting& each = comparison.settings[i];
    if (each.score == no_score) continue;
    dots.rows.push_back({each.label, each.score, each.interval.low, each.interval.high, i % 7});
  }
  if (!dots.rows.empty()) page.chart("scores", dots);
  if (!comparison.verdicts.empty()) {
    page.heading(comparison.measure.is_a_return() ? "Which is better?" : "Which is higher?");
    page.table(verdicts_table(comparison));
    page.glossary(verdicts_glossary(comparison));
  }
  add_curves(page, comparison);
}

}  // namespace tapewalk
