#pragma once

// to_svg() gives a file that stands alone. to_html() gives the same drawing as a <figure> that
// takes the width it gets, for a page that has colours.css, chart.css and chart.js.

#include <optional>

#include "apps/report/svg.hpp"
#include "base/curve.hpp"

namespace tapewalk {

enum class Scale { linear, logarithmic };

// Curve i has colour i. One without points is left out, also from the legend.
struct LineChart {
  std::string title, x_label, y_label;
  std::vector<Curve> curves;
  Scale y_scale = Scale::linear;
  std::optional<double> solved_at{};  // The reward threshold, as a dashed line.

  std::string to_svg() const;
  std::string to_html() const;
};

// A dot for each row, with its value, and a whisker from `low` to `high`.
struct DotChart {
  struct Row {
    std::string label;
    double value, low, high;
    int colour = 0;
  };
  std::string title, x_label;
  std::vector<Row> rows{};
  Scale x_scale = Scale::linear;

  void add(const std::string& label, double value, double margin = 0, int colour = 0) {
    rows.push_back({label, value, value - margin, value + margin, colour});
  }
  std::string to_svg() const;
  std::string to_html() const;
};

}  // namespace tapewalk
