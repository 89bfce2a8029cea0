#pragma once

// Charts in colours that colour-blind readers can tell apart. As SVG, a chart is a file that stands
// alone. As HTML it is part of a Page: it takes the width it gets, and its text keeps its size.

#include <optional>

#include "lab/statistics.hpp"

namespace tapewalk {

enum class Scale { linear, logarithmic };

// Curve i has colour i. One without points is left out, also from the legend.
struct LineChart {
  std::string title, x_label, y_label;
  std::vector<Curve> curves;
  Scale y_scale = Scale::linear;
  bool as_points = false;             // Dots in place of lines.
  std::optional<double> solved_at{};  // A level to mark.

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

  std::string to_svg() const;
  std::string to_html() const;
};

// Colour number i. A page restyles it by the class c0, c1, ...
const char* palette(int i);

}  // namespace tapewalk
