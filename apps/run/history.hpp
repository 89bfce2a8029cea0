#pragma once

#include <optional>

#include "apps/report/page.hpp"
#include "base/files.hpp"
#include "lab/statistics.hpp"

namespace tapewalk {

// What a run's logs say, boiled down to a size that does not grow with the run.
struct History {
  static constexpr int recent_rows = 20;

  struct Column {
    std::string name;  // "return", "entropy", ...
    // Against steps. In a long log, a point is the mean of some rows in turn, and the band is one
    // standard deviation around it, within those rows' extremes. An evaluation's band is two
    // standard errors.
    Curve curve{};
    double mean = 0;    // Of all its rows.
    double recent = 0;  // The mean of the last 20.
  };
  std::vector<Column> columns;  // Of all the logs, in their order. Each has at least one number.

  std::int64_t episodes = 0;
  double steps = 0;                      // At the last update.
  std::optional<double> steps_to_solve;  // When the mean of 20 returns first met the threshold.

  const Column* find(std::string_view name) const;  // Null if there is none.

  // Adds the columns that come after "step".
  void read(const Path& log, std::optional<double> solved_at = {}, bool is_growing = false);
};

// Reads episodes.csv and updates.csv, and evaluations.csv if it is there.
History read_history(const Path& folder, std::optional<double> solved_at = {},
                     bool is_growing = false);

// The chart of one column of the logs. Our own columns have a title; any other goes by its name.
LineChart log_chart(const std::string& column, std::vector<Curve> curves,
                    std::optional<double> solved_at, bool is_reasoning);

// A section with a chart for each column of one run's logs.
void add_history(Page& page, const History& history, std::optional<double> solved_at,
                 bool is_reasoning);

// Every column that any of the histories has, with the returns first.
std::vector<std::string> charted_columns(const std::vector<const History*>& histories);

}  // namespace tapewalk
