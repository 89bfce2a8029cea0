#pragma once

// What a chart's two forms share: its axes, and the shapes between them.

#include "apps/report/chart.hpp"

namespace tapewalk {

// Maps values to places from `from` to `to`, and chooses round ticks that cover them.
class Ruler {
 public:
  Ruler(Sample values, Scale scale, double from, double to);

  double operator()(double value) const;  // A value out of range goes to the nearer end.
  Sample ticks() const;

 private:
  double scaled(double value) const;

  bool is_logarithmic_;
  double from_, to_, low_, high_, step_;
};

Ruler x_ruler(const LineChart& chart, double left, double right);
Ruler y_ruler(const LineChart& chart, double bottom, double top);
Ruler x_ruler(const DotChart& chart, double left, double right);

std::string tick_label(double value);

// Each gives an SVG <path>. Strokes differ in their dashes as well as in colour, from the fifth on.
std::string grid_line(double x1, double y1, double x2, double y2);
std::string stroke_path(int colour, const std::string& data, double width = 2.2);
std::string band_path(const LineChart& chart, int curve, const Ruler& x, const Ruler& y);
std::string line_path(const LineChart& chart, int curve, const Ruler& x, const Ruler& y);
std::string mark_path(double left, double right, double y);

}  // namespace tapewalk
