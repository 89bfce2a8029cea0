// A comparison for programs. What is unknown is an empty cell, or null.

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/run/comparison.hpp"

namespace tapewalk {
namespace {

std::string data_cell(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{:.10g}", *value) : "";
}

Table summary_table(const Comparison& comparison) {
  Table table;
  for (const Comparison::Setting& each : comparison.settings) {
    const bool has_threshold = each.solved_at || !each.steps_to_solve.empty();
    table.start_row();
    table.set("setting", each.label);
    for (const auto& [name, value] : each.varied) table.set(name, value);
    table.set("seeds", data_cell(each.scores.size()));
    table.set("diverged", data_cell(each.failed));
    table.set("iqm", data_cell(each.score));
    table.set("iqm_low", data_cell(each.interval.low));
    table.set("iqm_high", data_cell(each.interval.high));
    table.set("solved", has_threshold ? data_cell(each.steps_to_solve.size()) : "");
    table.set("steps_to_solve", data_cell(each.median_steps_to_solve()));
  }
  return table;
}

// A run inside `out` has its path from there.
Table runs_table(const Comparison& comparison, const Path& out) {
  Table table;
  for (const Comparison::Setting& setting : comparison.settings) {
    for (const auto& run : setting.runs) {
      const Summary& summary = run->summary;
      const std::string inside = run->folder.lexically_relative(out.lexically_normal()).string();
      table.start_row();
      table.set("setting", setting.label);
      table.set("seed", std::to_string(run->seed));
      table.set("score", data_cell(comparison.measure.of(*run)));
      for (const auto& [name, value] : summary.evaluated()) table.set(name, data_cell(value));
      table.set("best_eval_return", summary.best ? data_cell(summary.best->score) : "");
      table.set("steps_taken", data_cell(summary.steps));
      table.set("episodes_taken", data_cell(summary.episodes));
      table.set("steps_to_solve", data_cell(summary.steps_to_solve));
      table.set("failure", summary.failure);
      for (const auto& [name, curve, mean, recent] : run->history.columns) {
        if (!name.starts_with("eval_")) table.set("recent_" + name, data_cell(recent));
      }
      for (const auto& [name, value] : run->choices) table.set(name, value);
      for (const auto& [name, hash] : run->origin) table.set(name, hash);
      table.set("folder", inside.starts_with("runs/") ? inside : run->folder.string());
    }
  }
  return table;
}

Table curves_table(const Comparison& comparison) {
  Table table{{{"setting", "column", "step", "iqm", "lower_quartile", "upper_quartile"}}};
  for (const std::string& column : comparison.columns()) {
    for (const Comparison::Setting& each : comparison.settings) {
      const Curve curve = each.curve_of(column);
      for (std::size_t i = 0; i < curve.x.size(); ++i) {
        table.rows.push_back({each.label, column, data_cell(curve.x[i]), data_cell(curve.y[i]),
                              data_cell(curve.low[i]), data_cell(curve.high[i])});
      }
    }
  }
  return table;
}

}  // namespace

void write_tables(const Comparison& comparison, const Path& out) {
  write_file(out / "summary.csv", summary_table(comparison).to_csv());
  write_file(out / "runs.csv", runs_table(comparison, out).to_csv());
  write_file(out / "curves.csv", curves_table(comparison).to_csv());
}

Json comparison_json(const Comparison& comparison) {
  Json summary{{"measure", comparison.measure.description}, {"verdicts", Json::array()}};
  for (const Comparison::Setting& each : comparison.settings) {
    summary["settings"].push_back({{"setting", each.label},
                                   {"scores", each.scores},
                                   {"diverged", each.failed},
                                   {"iqm", each.score},
                                   {"iqm_low", each.interval.low},
                                   {"iqm_high", each.interval.high}});
  }
  for (const Comparison::Verdict& each : comparison.verdicts) {
    summary["verdicts"].push_back({{"a", comparison.settings[each.a].label},
                                   {"b", comparison.settings[each.b].label},
                                   {"probability", each.probability},
                                   {"p_value", each.p_value},
                                   {"verdict", comparison.text_of(each)}});
  }
  return summary;
}

}  // namespace tapewalk
