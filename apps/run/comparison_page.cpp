// A comparison for people.

#include "apps/run/comparison.hpp"
#include "apps/run/history.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

using Setting = Comparison::Setting;

constexpr std::size_t max_curves = 28;

std::string score_text(double score) { return score == no_score ? "failed" : readable(score); }

// The reward threshold, if all the settings have the same one.
std::optional<double> common_threshold(const Comparison& comparison) {
  const std::optional<double> threshold = comparison.settings[0].solved_at;
  const auto agrees = [&](const Setting& each) { return each.solved_at == threshold; };
  return std::ranges::all_of(comparison.settings, agrees) ? threshold : std::nullopt;
}

// The places of the settings, from each environment's best down. Those with no run over come last.
std::vector<std::size_t> best_first(const Comparison& comparison) {
  std::vector<std::size_t> order;
  for (const auto& [problem, ranking] : comparison.rankings) {
    order.insert(order.end(), ranking.begin(), ranking.end());
  }
  for (std::size_t i = 0; i < comparison.settings.size(); ++i) {
    if (comparison.settings[i].scores.empty()) order.push_back(i);
  }
  return order;
}

// The settings whose curves are shown, in the order that gives them their colours.
std::vector<std::size_t> charted_settings(const Comparison& comparison) {
  std::vector<std::size_t> charted = best_first(comparison);
  charted.resize(std::min(charted.size(), max_curves));
  std::ranges::sort(charted);
  return charted;
}

// The highest score is called the best only if the test puts it above every other.
void add_best(Page& page, const Comparison& comparison) {
  const auto& rankings = comparison.rankings;
  for (const auto& [problem, ranking] : rankings) {
    const Setting& top = comparison.settings[ranking[0]];
    if (ranking.size() < 2 || top.score == no_score) continue;
    std::vector<std::string> rivals;
    for (const Comparison::Verdict& each : comparison.verdicts) {
      if (each.a != ranking[0] || each.kind == Comparison::Verdict::a_is_higher) continue;
      rivals.push_back(comparison.settings[each.b].label);
    }
    const char* word = comparison.measure.is_a_return ? "best" : "highest";
    const std::string where = rankings.size() > 1 ? " on " + problem : "";
    if (rivals.empty()) {
      page.banner(Page::Tone::good, fmt::format("The {}{} is {}.", word, where, top.label),
                  fmt::format("It scores {}, and is above every other setting by more than chance.",
                              readable(top.score)));
    } else {
      page.banner(
          Page::Tone::plain, fmt::format("No setting is clearly the {}{}.", word, where),
          fmt::format(
              "{} has the highest score, {}, but these seeds do not show that it is above {}.",
              top.label, readable(top.score),
              rivals.size() > 3 ? counted(rivals.size(), "other") : join(rivals, " or ")));
    }
  }
}

// A column that would say nothing is left out.
Table scores_table(const Comparison& comparison) {
  const Measure& measure = comparison.measure;
  const bool has_failures =
      std::ranges::max_element(comparison.settings, {}, &Setting::failed)->failed > 0;
  Table table;
  for (const std::size_t i : best_first(comparison)) {
    const Setting& each = comparison.settings[i];
    const bool has_interval = each.scores.size() > 1 && each.score != no_score;
    table.start_row();
    table.set("setting", each.label);
    table.set("score", each.scores.empty() ? "-" : score_text(each.score));
    table.set("95% interval",
              has_interval ? score_text(each.interval.low) + " to " + score_text(each.interval.high)
                           : "-");
    table.set("seeds", readable(each.scores.size()));
    if (has_failures) table.set("failed", readable(each.failed));
    if (!each.solved_at) continue;
    if (measure.is_a_return && measure.figure != "average") {
      const auto solves = [&](double score) { return score >= each.solved_at; };
      table.set("solved", readable(std::ranges::count_if(each.scores, solves)));
    }
    const std::optional<double> steps = each.median_steps_to_solve();
    table.set("reached in training", readable(each.steps_to_solve.size()));
    table.set("median steps", steps ? readable(*steps) : "-");
  }
  return table;
}

void add_scores(Page& page, const Comparison& comparison) {
  const std::optional<double> common = common_threshold(comparison);
  const std::string threshold =
      common ? "the reward threshold of " + readable(*common) : "their task's reward threshold";
  page.table(
      scores_table(comparison),
      {{"score", fmt::format("The interquartile mean over the seeds: the mean of their middle "
                             "half. A run's score is {}.",
                             comparison.measure.description)},
       {"95% interval", "Of the score, by the bootstrap. Below about 10 seeds it is too narrow."},
       {"failed",
        "Runs that diverged, threw an exception, or finished no episode to be scored by. Each "
        "ranks below every other run. If over a quarter fail, the setting has no score."},
       {"solved", fmt::format("Runs whose score is at or above {}.", threshold)},
       {"reached in training",
        fmt::format(
            "Runs in which the mean of 20 training episodes was at {} at some time. A run can get "
            "there and then fall back, or stay below it while it explores and still score well.",
            threshold)},
       {"median steps", "Until then, if most runs got there."}});
}

void add_verdicts(Page& page, const Comparison& comparison) {
  if (comparison.verdicts.empty()) return;
  page.heading(comparison.measure.is_a_return ? "Which is better?" : "Which is higher?");
  Table table{{{"A", "B", "P(A > B)", "p-value", "verdict"}}};
  for (const Comparison::Verdict& each : comparison.verdicts) {
    table.rows.push_back({comparison.settings[each.a].label, comparison.settings[each.b].label,
                          fmt::format("{:.2f}", each.probability),
                          fmt::format("{:.2g}", each.p_value), comparison.text_of(each)});
  }
  page.table(table, {{"P(A > B)", "The chance that one run of A outscores one run of B."},
                     {"p-value", fmt::format("By Mann and Whitney's test, with Holm's correction "
                                             "for the {} shown. A verdict needs one below 0.05.",
                                             counted(comparison.verdicts.size(), "pair"))}});
  if (std::ranges::count(comparison.verdicts, Comparison::Verdict::too_few_seeds,
                         &Comparison::Verdict::kind) == 0) {
    return;
  }
  page.paragraph(fmt::format(
      "Even a clean win could be chance, so more seeds are needed: at least {} of each setting.",
      comparison.seeds_needed()));
}

void add_dots(Page& page, const Comparison& comparison) {
  const std::vector<std::size_t> charted = charted_settings(comparison);
  DotChart dots{"Scores, with 95% intervals", "interquartile mean over seeds"};
  for (const std::size_t i : best_first(comparison)) {
    const Setting& each = comparison.settings[i];
    const int colour = static_cast<int>(std::ranges::find(charted, i) - charted.begin());
    if (each.score == no_score) continue;
    dots.rows.push_back({each.label, each.score, each.interval.low, each.interval.high, colour});
  }
  if (!dots.rows.empty()) page.chart("scores", dots);
}

void add_curves(Page& page, const Comparison& comparison) {
  const std::vector<std::size_t> charted = charted_settings(comparison);
  const std::vector<std::string> columns = comparison.columns();
  if (columns.empty()) return;
  page.heading("Learning");
  page.paragraph(fmt::format(
      "Each line is the interquartile mean over seeds, and its band holds the middle half of them. "
      "Choose a name in a legend to pick out its curves.{}",
      charted.size() < comparison.settings.size() ? " These are the table's first 28 settings."
                                                  : ""));
  const bool is_of_replies = comparison.settings[0].runs[0]->is_reasoning;
  for (const std::string& column : columns) {
    std::vector<Curve> curves;
    curves.reserve(charted.size());
    for (const std::size_t i : charted) curves.push_back(comparison.settings[i].curve_of(column));
    page.chart(column, log_chart(column, curves, common_threshold(comparison), is_of_replies));
  }
}

}  // namespace

std::string add_comparison(Page& page, const Comparison& comparison) {
  if (comparison.settings.empty()) return "";
  page.take_text();
  add_best(page, comparison);
  add_scores(page, comparison);
  add_dots(page, comparison);
  add_verdicts(page, comparison);
  std::string text = page.take_text();
  add_curves(page, comparison);
  return text;
}

}  // namespace tapewalk
