#pragma once

// Charts as SVG files that stand alone, in colours that colour-blind readers can tell apart.

#include "lab/statistics.hpp"

namespace tapewalk {

enum class Scale { linear, logarithmic };

struct LineChart {
  std::string title, x_label, y_label;
  std::vector<Curve> curves;
  Scale y_scale = Scale::linear;
  bool as_points = false;  // Dots in place of lines.

  std::string to_svg() const;
};

// A dot for each row, with a whisker from `low` to `high`.
struct DotChart {
  struct Row {
    std::string label;
    double value, low, high;
  };
  std::string title, x_label;
  std::vector<Row> rows{};
  Scale x_scale = Scale::linear;

  std::string to_svg() const;
};

// Colour number i of Okabe and Ito's palette. A page restyles it by the class c0, c1, ...
const char* palette(int i);

}  // namespace tapewalk
