#include "apps/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tapewalk {
namespace {

// The path through the points (xs[i], ys[i]), or a dot at each.
std::string path_through(const Sample& xs, const Sample& ys, const Ruler& x, const Ruler& y,
                         bool as_points) {
  std::string path;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    fmt::format_to(std::back_inserter(path), "{}{} {}{}", i == 0 || as_points ? 'M' : 'L',
                   std::round(10 * x(xs[i])) / 10, std::round(10 * y(ys[i])) / 10,
                   as_points ? "h0" : "");
  }
  return path;
}

}  // namespace

// The first four are from Okabe and Ito's palette.
const char* palette(int i) {
  const std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                           "#a39300", "#111111", "#777777"};
  return colours[i % colours.size()];
}

Ruler::Ruler(Sample values, Scale scale, double from, double to)
    : is_logarithmic_(scale == Scale::logarithmic), from_(from), to_(to) {
  std::erase_if(values, [&](double value) { return !std::isfinite(scaled(value)); });
  if (values.empty()) values = {1};
  low_ = scaled(std::ranges::min(values));
  high_ = scaled(std::ranges::max(values));
  const double when_flat = high_ == 0 || is_logarithmic_ ? 1 : 0.1 * std::abs(high_);
  const double margin =
      std::max(high_ > low_ ? 0.02 * (high_ - low_) : when_flat, 1e-4 * std::abs(high_));
  low_ = low_ >= 0 && low_ < 3 * margin && !is_logarithmic_ ? 0 : low_ - margin;
  high_ += margin;

  const double rough = (high_ - low_) / 7;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  step_ = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
  if (is_logarithmic_) {
    step_ = std::max(step_, 1.0);
    low_ = std::floor(low_);
    high_ = std::ceil(high_);
  }
}

double Ruler::operator()(double value) const {
  const double fraction = (scaled(value) - low_) / (high_ - low_);
  return std::lerp(from_, to_, fraction > 0 ? std::min(fraction, 1.0) : 0);
}

Sample Ruler::ticks() const {
  Sample result;
  for (auto i = std::llround(std::ceil(low_ / step_)); i * step_ <= high_; ++i) {
    result.push_back(is_logarithmic_ ? std::pow(10, i * step_) : i * step_);
  }
  return result;
}

double Ruler::scaled(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

Ruler x_ruler(const LineChart& chart, double left, double right) {
  Sample xs;
  for (const Curve& curve : chart.curves) xs.insert(xs.end(), curve.x.begin(), curve.x.end());
  return {xs, Scale::linear, left, right};
}

Ruler y_ruler(const LineChart& chart, double bottom, double top) {
  Sample ys{chart.solved_at.value_or(NAN)};
  for (const Curve& curve : chart.curves) {
    for (const Sample* part : {&curve.y, &curve.low, &curve.high}) {
      ys.insert(ys.end(), part->begin(), part->end());
    }
  }
  return {ys, chart.y_scale, bottom, top};
}

Ruler x_ruler(const DotChart& chart, double left, double right) {
  Sample xs;
  for (const DotChart::Row& row : chart.rows) xs.insert(xs.end(), {row.low, row.value, row.high});
  return {xs, chart.x_scale, left, right};
}

std::string tick_label(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e10) return fmt::format("{:.6g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.6g}k", value / 1e3);
  return fmt::format("{:.6g}", value + 0.0);
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path class="grid" stroke="#ddd" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)"
                     "\n",
                     x1, y1, x2, y2);
}

std::string stroke_path(int colour, const std::string& data, double width) {
  const std::array dashes{"none", "7 4", "2 4", "10 4 2 4"};
  return fmt::format(
      R"(<path class="c{}" color="{}" stroke="currentColor" fill="none" stroke-width="{}" )"
      R"(stroke-linejoin="round" stroke-linecap="round" stroke-dasharray="{}" d="{}"/>)"
      "\n",
      colour % 7, palette(colour), width, dashes[colour / 4 % 4], data);
}

std::string band_path(const LineChart& chart, int curve, const Ruler& x, const Ruler& y) {
  const Curve& middle = chart.curves[curve];
  if (middle.high.empty()) return "";
  Curve outline{"", middle.x, middle.high};
  outline.x.insert(outline.x.end(), middle.x.rbegin(), middle.x.rend());
  outline.y.insert(outline.y.end(), middle.low.rbegin(), middle.low.rend());
  return fmt::format(R"(<path class="c{}" color="{}" fill="currentColor" opacity="0.16" d="{}Z"/>)"
                     "\n",
                     curve % 7, palette(curve), path_through(outline.x, outline.y, x, y, false));
}

std::string line_path(const LineChart& chart, int curve, const Ruler& x, const Ruler& y) {
  const Curve& line = chart.curves[curve];
  const bool dots = chart.as_points || line.x.size() == 1;
  return stroke_path(curve, path_through(line.x, line.y, x, y, dots), dots ? 6 : 2.2);
}

std::string mark_path(double left, double right, double y) {
  return fmt::format(
      R"(<path class="mark" stroke="#555" stroke-dasharray="3 3" d="M{:.1f} {:.1f}H{:.1f}"/>)"
      "\n",
      left, y, right);
}

}  // namespace tapewalk
