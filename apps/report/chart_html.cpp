// Charts for a page. The shapes are an SVG of 1000 by 1000 that is pulled to the size of its box,
// and the text is HTML that is placed on that box by percentages. chart.js adds the readout.

#include <fmt/format.h>

#include <algorithm>

#include "apps/report/plot.hpp"
#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

constexpr double side = 1000;

std::string elastic_svg(const std::string& shapes) {
  return fmt::format(
      R"(<svg class="elastic" viewBox="0 0 {0} {0}" preserveAspectRatio="none" aria-hidden="true">{1}</svg>)",
      side, shapes);
}

std::string vertical_grid(const Ruler& x) {
  std::string lines;
  for (const double tick : x.ticks()) lines += grid_line(x(tick), 0, x(tick), side);
  return lines;
}

// Where they would crowd a narrow chart, every other label is marked as one that it may hide.
std::string x_labels(const Ruler& x, const std::string& title) {
  const Sample ticks = x.ticks();
  std::size_t longest = 0;
  for (const double tick : ticks) longest = std::max(longest, tick_label(tick).size());
  const bool is_crowded = ticks.size() * (longest + 1) > 24;
  std::string html = R"(<div class="ticks">)";
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    html += fmt::format(R"(<span{} style="left:{:.1f}%">{}</span>)",
                        is_crowded && i % 2 == 1 ? R"( class="spare")" : "", x(ticks[i]) / 10,
                        tick_label(ticks[i]));
  }
  return html + fmt::format(R"(</div><p class="x-title">{}</p>)", escaped(title));
}

// A curve's line, with a "place x y" for each of its points.
std::string readable_line(const LineChart& chart, int i, const Ruler& x, const Ruler& y) {
  const Curve& curve = chart.curves[i];
  std::string points;
  for (std::size_t k = 0; k < curve.x.size(); ++k) {
    fmt::format_to(std::back_inserter(points), "{}{:.2f} {:.9g} {:.6g}", k == 0 ? "" : ",",
                   x(curve.x[k]) / 10, curve.x[k], curve.y[k]);
  }
  return fmt::format(R"(<g data-curve="{}" data-points="{}">{}</g>)", i, points,
                     line_path(chart, i, x, y));
}

std::string legend_entry(int i, const std::string& name) {
  return fmt::format(
      R"(<button data-curve="{}" aria-pressed="false"><svg viewBox="0 0 30 10" aria-hidden="true">{}</svg>)"
      R"(<span>{}</span><output></output></button>)",
      i, stroke_path(i, "M2 5h26", 3), escaped(name));
}

}  // namespace

std::string LineChart::to_html() const {
  const Ruler x = x_ruler(*this, 0, side);
  const Ruler y = y_ruler(*this, side, 0);
  std::string shapes = vertical_grid(x);
  std::string labels;
  std::size_t longest = 0;
  for (const double tick : y.ticks()) {
    shapes += grid_line(0, y(tick), side, y(tick));
    labels += fmt::format(R"(<span class="y" style="top:{:.1f}%">{}</span>)", y(tick) / 10,
                          tick_label(tick));
    longest = std::max(longest, tick_label(tick).size());
  }
  if (solved_at) {
    shapes += mark_path(0, side, y(*solved_at));
    labels += fmt::format(R"(<span class="level" style="top:{:.1f}%">solved at {}</span>)",
                          std::min(y(*solved_at) / 10, 90.0), readable(*solved_at));
  }
  std::string lines;
  std::string legend;
  for (int i = 0; i < std::ssize(curves); ++i) {
    if (curves[i].x.empty()) continue;
    shapes += fmt::format(R"(<g data-curve="{}">{}</g>)", i, band_path(*this, i, x, y));
    lines += readable_line(*this, i, x, y);
    if (!curves[i].name.empty()) legend += legend_entry(i, curves[i].name);
  }
  return fmt::format(
      R"(<figure class="chart"><figcaption>{0}</figcaption><p class="y-title">{1}</p>)"
      R"(<div class="frame" style="margin-left:{2}ch"><div class="plot" tabindex="0" role="img" aria-label="{0}">)"
      R"({3}{4}<i class="cursor" hidden></i></div>{5}</div>)"
      R"(<output class="readout"></output><div class="legend">{6}</div></figure>)"
      "\n",
      escaped(title), escaped(y_label), longest + 1, elastic_svg(shapes + lines), labels,
      x_labels(x, x_label), legend);
}

std::string DotChart::to_html() const {
  const Ruler x = x_ruler(*this, 0, side);
  std::string html;
  for (const Row& row : rows) {
    const std::string shapes =
        vertical_grid(x) + grid_line(0, side / 2, side, side / 2) +
        stroke_path(row.colour, fmt::format("M{:.1f} 500H{:.1f}", x(row.low), x(row.high)), 3) +
        stroke_path(row.colour, fmt::format("M{:.1f} 500h0.1", x(row.value)), 12);
    html +=
        fmt::format(R"(<div class="row"><span>{}</span><b>{}</b><div class="track">{}</div></div>)",
                    escaped(row.label), readable(row.value), elastic_svg(shapes));
  }
  return fmt::format(
      R"(<figure class="dots"><figcaption>{}</figcaption><div class="frame">{}{}</div></figure>)"
      "\n",
      escaped(title), html, x_labels(x, x_label));
}

}  // namespace tapewalk
