#include "apps/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

constexpr double chart_width = 640;
constexpr double letter_width = 7.6;  // On average, at the charts' font size.

// Maps values to pixels, and chooses round ticks that cover them.
class Ruler {
 public:
  Ruler(Sample values, Scale scale, double from, double to)
      : is_logarithmic_(scale == Scale::logarithmic), from_(from), to_(to) {
    std::erase_if(values, [&](double value) { return !std::isfinite(scaled(value)); });
    if (values.empty()) values = {1};
    low_ = scaled(std::ranges::min(values));
    high_ = scaled(std::ranges::max(values));
    const double margin =
        std::max(high_ - low_ > 0 ? 0.02 * (high_ - low_) : 1, 1e-4 * std::abs(high_));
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

  double operator()(double value) const {
    const double share = (scaled(value) - low_) / (high_ - low_);
    return std::lerp(from_, to_, share > 0 ? std::min(share, 1.0) : 0);
  }

  Sample ticks() const {
    Sample result;
    for (auto i = std::llround(std::ceil(low_ / step_)); i * step_ <= high_; ++i) {
      result.push_back(is_logarithmic_ ? std::pow(10, i * step_) : i * step_);
    }
    return result;
  }

 private:
  double scaled(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  bool is_logarithmic_;
  double from_, to_, low_, high_, step_;
};

std::string tick_label(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e10) return fmt::format("{:.6g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.6g}k", value / 1e3);
  return fmt::format("{:.6g}", value + 0.0);
}

std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const char* more = "") {
  return fmt::format(
      R"(<text class="ink" fill="#222" x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)"
      "\n",
      x, y, anchor, more, escaped(text));
}

std::string grid_line(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path class="grid" stroke="#ddd" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)"
                     "\n",
                     x1, y1, x2, y2);
}

std::string x_axis(const Ruler& x, double top, double bottom, double centre,
                   const std::string& label) {
  std::string svg = svg_text(centre, bottom + 42, "middle", label);
  for (const double tick : x.ticks()) {
    svg += grid_line(x(tick), top, x(tick), bottom) +
           svg_text(x(tick), bottom + 20, "middle", tick_label(tick));
  }
  return svg;
}

// Curves differ in their dashes as well as in colour, from the fifth on.
std::string stroke(int i, const std::string& path, double width = 2.2) {
  const std::array dashes{"none", "7 4", "2 4", "10 4 2 4"};
  return fmt::format(
      R"(<path class="c{}" color="{}" stroke="currentColor" fill="none" stroke-width="{}" )"
      R"(stroke-linejoin="round" stroke-linecap="round" stroke-dasharray="{}" d="{}"/>)"
      "\n",
      i % 7, palette(i), width, dashes[i / 4 % 4], path);
}

std::string whole_svg(double width, double height, const std::string& title,
                      const std::string& body) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" height="{1:.0f}" role="img" )"
      R"(font-family="Helvetica, Arial, sans-serif" font-size="14"><title>{2}</title>)"
      "\n"
      R"(<rect class="paper" fill="#fff" width="100%" height="100%"/>)"
      "\n{3}{4}</svg>\n",
      width, height, escaped(title),
      svg_text(16, 26, "start", title, R"(font-size="17" font-weight="bold")"), body);
}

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

const char* palette(int i) {
  const std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                           "#e69f00", "#56b4e9", "#555555"};
  return colours[i % colours.size()];
}

std::string LineChart::to_svg() const {
  const double left = 76, right = chart_width - 24, top = 44, bottom = 300;
  Sample xs;
  Sample ys;
  for (const Curve& curve : curves) {
    xs.insert(xs.end(), curve.x.begin(), curve.x.end());
    for (const Sample* part : {&curve.y, &curve.low, &curve.high}) {
      ys.insert(ys.end(), part->begin(), part->end());
    }
  }
  const Ruler x(xs, Scale::linear, left, right);
  const Ruler y(ys, y_scale, bottom, top);

  std::string svg = x_axis(x, top, bottom, (left + right) / 2, x_label);
  svg += svg_text(-(top + bottom) / 2, 20, "middle", y_label, R"x(transform="rotate(-90)")x");
  for (const double tick : y.ticks()) {
    svg += grid_line(left, y(tick), right, y(tick)) +
           svg_text(left - 8, y(tick) + 5, "end", tick_label(tick));
  }
  for (int i = 0; i < std::ssize(curves); ++i) {  // Bands first, so that none covers a line.
    Curve outline{"", curves[i].x, curves[i].high};
    if (outline.y.empty()) continue;
    outline.x.insert(outline.x.end(), curves[i].x.rbegin(), curves[i].x.rend());
    outline.y.insert(outline.y.end(), curves[i].low.rbegin(), curves[i].low.rend());
    svg +=
        fmt::format(R"(<path class="c{}" color="{}" fill="currentColor" opacity="0.16" d="{}Z"/>)"
                    "\n",
                    i % 7, palette(i), path_through(outline.x, outline.y, x, y, false));
  }

  double key_x = chart_width;
  double key_y = bottom + 46;
  for (int i = 0; i < std::ssize(curves); ++i) {
    const bool dots = as_points || curves[i].x.size() == 1;
    svg += stroke(i, path_through(curves[i].x, curves[i].y, x, y, dots), dots ? 6 : 2.2);
    if (curves[i].name.empty()) continue;
    const double width = 56 + letter_width * curves[i].name.size();
    if (key_x + width > chart_width) {
      key_x = 24;
      key_y += 22;
    }
    svg += stroke(i, fmt::format("M{:.0f} {:.0f}h26", key_x, key_y - 5), 3);
    svg += svg_text(key_x + 34, key_y, "start", curves[i].name);
    key_x += width;
  }
  return whole_svg(chart_width, key_y + 14, title, svg);
}

std::string DotChart::to_svg() const {
  const double top = 44, row_height = 28, bottom = top + row_height * rows.size();
  double left = 60;
  Sample xs;
  for (const Row& row : rows) {
    left = std::max(left, 28 + letter_width * row.label.size());
    xs.insert(xs.end(), {row.low, row.value, row.high});
  }
  const double right = std::max(chart_width - 30, left + 340);
  const Ruler x(xs, x_scale, left, right);

  std::string svg = x_axis(x, top, bottom, (left + right) / 2, x_label);
  double y = top + row_height / 2;
  for (const Row& row : rows) {
    svg += svg_text(left - 12, y + 5, "end", row.label) + grid_line(left, y, right, y);
    svg += stroke(0, fmt::format("M{:.1f} {:.1f}H{:.1f}", x(row.low), y, x(row.high)), 3);
    svg += stroke(0, fmt::format("M{:.1f} {:.1f}h0.01", x(row.value), y), 12);
    y += row_height;
  }
  return whole_svg(right + 30, bottom + 58, title, svg);
}

}  // namespace tapewalk
