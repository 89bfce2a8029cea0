// A comparison for programs. What is unknown is an empty cell, or null.

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/run/comparison_report.hpp"
#include "apps/run/config.hpp"

namespace tapewalk {
namespace {

std::string data_cell(std::optional<double> value) {
  return value && std::isfinite(*value) ? fmt::format("{:.10g}", *value) : "";
}

// Rows of named cells. The columns are all the names, in the order in which they first appear.
class Records {
 public:
  void start_row() { rows_.emplace_back(); }
  void set(const std::string& name, const std::string& cell) {
    const std::size_t place = std::ranges::find(names_, name) - names_.begin();
    if (place == names_.size()) names_.push_back(name);
    rows_.back().resize(names_.size());
    rows_.back()[place] = cell;
  }
  void set(const std::string& name, std::optional<double> value) { set(name, data_cell(value)); }

  Table table() const {
    Table table{rows_};
    for (auto& row : table.rows) row.resize(names_.size());
    table.rows.insert(table.rows.begin(), names_);
    return table;
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> rows_;
};

void add_results(Records& records, const StoredRun& run, const Measure& measure) {
  const Summary& summary = run.summary;
  records.set("score", measure.of(run));
  for (const auto& [name, value] : summary.evaluated()) records.set(name, value);
  records.set("best_eval_return", summary.best ? summary.best->score : NAN);
  records.set("steps_taken", summary.steps);
  records.set("episodes_taken", summary.episodes);
  records.set("steps_to_solve", summary.steps_to_solve);
  records.set("failure", summary.failure);
  for (const History::Column& column : run.history.columns) {
    if (!column.name.starts_with("eval_")) records.set("recent_" + column.name, column.recent);
  }
}

}  // namespace

Table summary_table(const Comparison& comparison) {
  Records records;
  for (const Comparison::Setting& each : comparison.settings) {
    records.start_row();
    records.set("setting", each.label);
    for (const auto& [name, value] : each.varied) records.set(name, value);
    records.set("seeds", each.scores.size());
    records.set("diverged", each.failed);
    records.set("iqm", each.score);
    records.set("iqm_low", each.interval.low);
    records.set("iqm_high", each.interval.high);
    const bool has_threshold = each.solved_at || !each.steps_to_solve.empty();
    records.set("solved", has_threshold ? 1.0 * each.steps_to_solve.size() : NAN);
    records.set("steps_to_solve", each.median_steps_to_solve());
  }
  return records.table();
}

Table runs_table(const Comparison& comparison, const Path& out) {
  Records records;
  for (const Comparison::Setting& setting : comparison.settings) {
    for (const auto& run : setting.runs) {
      const std::string inside = run->folder.lexically_relative(out.lexically_normal()).string();
      records.start_row();
      records.set("setting", setting.label);
      records.set("seed", std::to_string(run->seed));
      add_results(records, *run, comparison.measure);
      for (const auto& [name, value] : run->choices) records.set(name, value);
      for (const auto& [name, hash] : run->origin) records.set(name, hash);
      records.set("folder", inside.starts_with("runs/") ? inside : run->folder.string());
    }
  }
  return records.table();
}

std::string comparison_json(const Comparison& comparison, const Path& out,
                            const std::vector<std::string>& missing) {
  nlohmann::json summary{{"out", out.string()},
                         {"measure", comparison.measure.description()},
                         {"missing", missing},
                         {"verdicts", nlohmann::json::array()}};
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
                                   {"verdict", verdict_text(comparison, each)}});
  }
  return json_text(summary);
}

}  // namespace tapewalk
