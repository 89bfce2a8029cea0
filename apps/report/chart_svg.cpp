// Charts as files that stand alone.

#include <fmt/format.h>

#include <algorithm>

#include "apps/report/plot.hpp"
#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

constexpr double chart_width = 640;
constexpr double letter_width = 7.6;  // On average, at the charts' font size.

std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const char* more = "") {
  return fmt::format(
      R"(<text class="ink" fill="#222" x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)"
      "\n",
      x, y, anchor, more, escaped(text));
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

}  // namespace

std::string LineChart::to_svg() const {
  const double left = 76, right = chart_width - 24, top = 44, bottom = 300;
  const Ruler x = x_ruler(*this, left, right);
  const Ruler y = y_ruler(*this, bottom, top);

  std::string svg = x_axis(x, top, bottom, (left + right) / 2, x_label);
  svg += svg_text(-(top + bottom) / 2, 20, "middle", y_label, R"x(transform="rotate(-90)")x");
  for (const double tick : y.ticks()) {
    svg += grid_line(left, y(tick), right, y(tick)) +
           svg_text(left - 8, y(tick) + 5, "end", tick_label(tick));
  }
  // Bands first, so that none covers a line.
  for (int i = 0; i < std::ssize(curves); ++i) svg += band_path(*this, i, x, y);
  if (solved_at) {
    svg += mark_path(left, right, y(*solved_at)) +
           svg_text(left + 6, y(*solved_at) + 16, "start", "solved at " + readable(*solved_at));
  }

  double width = chart_width;
  double key_x = chart_width;
  double key_y = bottom + 46;
  for (int i = 0; i < std::ssize(curves); ++i) {
    if (curves[i].x.empty()) continue;
    svg += line_path(*this, i, x, y);
    if (curves[i].name.empty()) continue;
    const double key_width = 56 + letter_width * curves[i].name.size();
    if (key_x + key_width > chart_width) {
      key_x = 24;
      key_y += 22;
    }
    svg += stroke_path(i, fmt::format("M{:.0f} {:.0f}h26", key_x, key_y - 5), 3);
    svg += svg_text(key_x + 34, key_y, "start", curves[i].name);
    key_x += key_width;
    width = std::max(width, key_x);
  }
  return whole_svg(width, key_y + 14, title, svg);
}

std::string DotChart::to_svg() const {
  const double top = 44, row_height = 28, bottom = top + row_height * rows.size();
  double left = 60;
  for (const Row& row : rows) left = std::max(left, 28 + letter_width * row.label.size());
  const double right = std::max(chart_width - 100, left + 340);
  const Ruler x = x_ruler(*this, left, right);

  std::string svg = x_axis(x, top, bottom, (left + right) / 2, x_label);
  double y = top + row_height / 2;
  for (const Row& row : rows) {
    svg += svg_text(left - 12, y + 5, "end", row.label) + grid_line(left, y, right, y);
    svg += stroke_path(row.colour, fmt::format("M{:.1f} {:.1f}H{:.1f}", x(row.low), y, x(row.high)),
                       3);
    svg += stroke_path(row.colour, fmt::format("M{:.1f} {:.1f}h0.01", x(row.value), y), 12);
    svg += svg_text(right + 14, y + 5, "start", readable(row.value));
    y += row_height;
  }
  return whole_svg(right + 100, bottom + 58, title, svg);
}

}  // namespace tapewalk
