// A chart is laid out once, from the top down, for the width of a phone. In a wider place its
// shapes stretch sideways, while its text and the thickness of its lines keep their size.

#include "apps/report/chart.hpp"

#include <array>

#include "apps/report/table.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

constexpr double chart_width = 360, padding = 8, line_height = 18;
constexpr double letter_width = 7.8;  // That of a digit. Most letters are narrower.

std::string tick_label(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e10) return fmt::format("{:.6g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.6g}k", value / 1e3);
  return fmt::format("{:.6g}", value + 0.0);
}

// Covers some values with round ticks, and maps them to the places from `from` to `to`.
class ChartAxis {
 public:
  ChartAxis(Sample values, Scale scale) : is_logarithmic_(scale == Scale::logarithmic) {
    std::erase_if(values, [&](double value) { return !(std::abs(scaled(value)) < 1e300); });
    if (values.empty()) values = {1};
    low_ = scaled(std::ranges::min(values));
    high_ = scaled(std::ranges::max(values));
    const double when_flat = high_ == 0 || is_logarithmic_ ? 1 : 0.1 * std::abs(high_);
    const double margin = std::max(
        {high_ > low_ ? 0.02 * (high_ - low_) : when_flat, 1e-4 * std::abs(high_), 1e-300});
    low_ = low_ >= 0 && low_ < 3 * margin && !is_logarithmic_ ? 0 : low_ - margin;
    high_ += margin;

    // The step is 1, 2 or 5 times a power of ten.
    const double rough = (high_ - low_) / 7;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    if (is_logarithmic_) {
      step = std::max(step, 1.0);
      low_ = std::floor(low_);
      high_ = std::ceil(high_);
    }
    for (auto i = std::llround(std::ceil(low_ / step)); i * step <= high_; ++i) {
      const double value = is_logarithmic_ ? std::pow(10, i * step) : i * step;
      if (std::isinf(value)) break;
      ticks.push_back({value, tick_label(value)});
      longest_label = std::max(longest_label, ticks.back().label.size());
    }
  }

  // A value out of range goes to the nearer end.
  double operator()(double value) const {
    const double fraction = (scaled(value) - low_) / (high_ - low_);
    return std::lerp(from, to, fraction > 0 ? std::min(fraction, 1.0) : 0);
  }

  struct Tick {
    double value;
    std::string label;  // "0.5", "20k", "3M"
  };
  std::vector<Tick> ticks;
  std::size_t longest_label = 0;
  double from = 0, to = 1;

 private:
  double scaled(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  bool is_logarithmic_;
  double low_, high_;
};

struct Layout {
  // `y` is the middle of the text. x is written as a percentage, so that it follows the shapes.
  void text(double x, double y, const char* anchor, std::string_view words, const char* more = "") {
    texts += fmt::format("<text x=\"{:.2f}%\" y=\"{:.1f}\" text-anchor=\"{}\" {}>{}</text>\n",
                         100 * x / chart_width, y + 5, anchor, more, escaped(words));
  }

  // Goes below all that is there, in lines no wider than `room`.
  void paragraph(double x, double room, const char* anchor, const std::string& words,
                 const char* more = "") {
    const auto letters = static_cast<std::size_t>(room / letter_width);
    for (const std::string& line : split(wrapped_text(words, letters), '\n')) {
      for (std::size_t start = 0, end = 0; start < line.size(); start = end) {
        end = std::min(start + letters, line.size());  // Only a word too long for any line is cut,
        while ((line[end] & 0xc0) == 0x80) ++end;      // and never within a character of UTF-8.
        text(x, bottom + line_height / 2, anchor, line.substr(start, end - start), more);
        bottom += line_height;
      }
    }
  }

  void rule(double x1, double y1, double x2, double y2) {
    rules += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2);
  }

  // Where the labels would touch, only every second or third tick has one.
  void x_axis(const ChartAxis& x, const std::string& title) {
    const double spacing = (x.to - x.from) / (x.ticks.size() + 0.5);
    const auto every = std::lround(std::ceil(letter_width * (x.longest_label + 0.5) / spacing));
    for (int i = 0; i < std::ssize(x.ticks); i += every) {
      text(x(x.ticks[i].value), bottom + 13, "middle", x.ticks[i].label, R"(class="tick")");
    }
    bottom += 24;
    paragraph(chart_width / 2, chart_width - 2 * padding, "middle", title, R"(class="x-title")");
    bottom += 4;
  }

  std::string svg() const {
    return fmt::format(
        R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none"><path class="rule" stroke="#ddd" d="{}"/>{}</svg>{})",
        chart_width, bottom, rules, shapes, texts);
  }
  std::string inline_svg() const {
    return fmt::format(R"(<svg class="picture" width="100%" height="{}">{}</svg>)", bottom, svg());
  }

  double bottom = 0;
  std::string rules, shapes, texts;
};

Layout under_title(const std::string& title) {
  Layout layout;
  layout.bottom = padding;
  layout.paragraph(padding, chart_width - 3 * padding, "start", title, R"(font-weight="bold")");
  layout.bottom += 4;
  return layout;
}

// Curves differ in their dashes as well as in colour, from the fifth on.
std::string curve_path(int colour, const std::string& data, double width) {
  const std::array dashes{"none", "7 4", "2 4", "10 4 2 4"};
  return svg_path(colour, data, width,
                  fmt::format(R"(stroke-dasharray="{}")", dashes[colour / 4 % 4]));
}

// From `left`, leaving room on the right for half of a label.
ChartAxis horizontal_axis(Sample values, Scale scale, double left) {
  ChartAxis x(std::move(values), scale);
  const double half_label = letter_width * x.longest_label / 2 + 2;
  x.from = std::max(left, half_label);
  x.to = chart_width - std::max(half_label, padding);
  return x;
}

// Bands go under all the lines. A curve of one point is a dot, and its band a whisker. data-points
// has "percent x y," for the readout.
void add_curves(Layout& layout, const LineChart& chart, const ChartAxis& x, const ChartAxis& y,
                bool with_readout) {
  std::string lines;
  for (int i = 0; i < std::ssize(chart.curves); ++i) {
    const Curve& curve = chart.curves[i];
    if (curve.x.empty()) continue;
    const bool is_dot = curve.x.size() == 1;
    const auto extend = [&](std::string& path, std::size_t k, const Sample& heights) {
      path +=
          fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(curve.x[k]), y(heights[k]));
    };
    std::string line, band, points;
    for (std::size_t k = 0; k < curve.x.size(); ++k) {
      extend(line, k, curve.y);
      if (!curve.high.empty()) extend(band, k, curve.high);
      if (!with_readout) continue;
      points += fmt::format("{:.3f} {:.9g} {:.6g},", 100 * x(curve.x[k]) / chart_width, curve.x[k],
                            curve.y[k]);
    }
    for (std::size_t k = curve.low.size(); k-- > 0;) extend(band, k, curve.low);
    layout.shapes += fmt::format(
        R"(<g data-curve="{}"><path class="c{}" color="{}" {} d="{}"/></g>)", i, i % 7, palette(i),
        is_dot ? R"(stroke="currentColor")" : R"(fill="currentColor" opacity="0.18")", band);
    lines += fmt::format("<g data-curve=\"{}\" data-points=\"{}\">{}</g>\n", i, points,
                         is_dot ? curve_path(i, line + "h0", 5) : curve_path(i, line, 1.8));
  }
  layout.shapes += lines;
}

Layout draw(const LineChart& chart, Layout layout, double height, bool with_readout) {
  Sample xs, ys{chart.solved_at.value_or(NAN)};
  for (const Curve& curve : chart.curves) {
    require(curve.y.size() == curve.x.size() && curve.low.size() == curve.high.size() &&
                (curve.low.empty() || curve.low.size() == curve.x.size()),
            "the curve \"{}\" needs a y for each x, and a low and a high for all or for none",
            curve.name);
    xs.insert(xs.end(), curve.x.begin(), curve.x.end());
    for (const Sample* part : {&curve.y, &curve.low, &curve.high}) {
      ys.insert(ys.end(), part->begin(), part->end());
    }
  }
  ChartAxis y(ys, chart.y_scale);
  const ChartAxis x = horizontal_axis(xs, Scale::linear, letter_width * y.longest_label + 12);

  // The threshold is named above the plot, where no curve can be, beside a sample of its dashes.
  const double top = layout.bottom, key = top + line_height / 2;
  const std::string solved = chart.solved_at ? "solved at " + readable(*chart.solved_at) : "";
  const double taken = chart.solved_at ? letter_width * solved.size() + 16 : 0;
  layout.paragraph(padding, chart_width - 2 * padding - taken, "start", chart.y_label);
  y.to = std::max(layout.bottom, top + line_height) + 10;
  y.from = layout.bottom = y.to + height;
  if (chart.solved_at) {
    layout.text(x.to - 20, key, "end", solved, R"(class="threshold")");
    const std::string data = fmt::format("M{:.1f} {}h-16M{:.1f} {:.1f}H{:.1f}", x.to, key, x.from,
                                         y(*chart.solved_at), x.to);
    layout.shapes += svg_path(5, data, 1, R"(stroke-dasharray="2 4")");
  }
  for (const auto& [value, label] : x.ticks) layout.rule(x(value), y.from, x(value), y.to);
  for (const auto& [value, label] : y.ticks) {
    layout.rule(x.from, y(value), x.to, y(value));
    layout.text(x.from - 5, y(value), "end", label);
  }
  add_curves(layout, chart, x, y, with_readout);
  layout.bottom += 3;
  layout.x_axis(x, chart.x_label);
  return layout;
}

// A row is its label and its value, over its own copy of the axis.
Layout draw(const DotChart& chart, Layout layout) {
  Sample xs;
  for (const DotChart::Row& row : chart.rows) xs.insert(xs.end(), {row.low, row.value, row.high});
  const ChartAxis x = horizontal_axis(xs, chart.x_scale, padding);
  for (const DotChart::Row& row : chart.rows) {
    const double top = layout.bottom;
    const std::string value = readable(row.value);
    layout.text(x.to, top + line_height / 2, "end", value, R"(font-weight="bold")");
    layout.paragraph(x.from, x.to - x.from - letter_width * (value.size() + 3), "start", row.label);
    const double y = std::max(layout.bottom, top + line_height) + 7;
    layout.rule(x.from, y, x.to, y);
    for (const ChartAxis::Tick& tick : x.ticks) {
      layout.rule(x(tick.value), y - 6, x(tick.value), y + 6);
    }
    layout.shapes +=
        svg_path(row.colour, fmt::format("M{:.1f} {}H{:.1f}", x(row.low), y, x(row.high)), 3) +
        svg_path(row.colour, fmt::format("M{:.1f} {}h0", x(row.value), y), 10);
    layout.bottom = y + 11;
  }
  layout.x_axis(x, chart.x_label);
  return layout;
}

bool is_in_legend(const Curve& curve) { return !curve.x.empty() && !curve.name.empty(); }

}  // namespace

std::string LineChart::to_svg() const {
  Layout layout = draw(*this, under_title(title), 180, false);
  for (int i = 0; i < std::ssize(curves); ++i) {
    if (!is_in_legend(curves[i])) continue;
    const double y = layout.bottom + line_height / 2;
    layout.shapes += curve_path(i, fmt::format("M12 {}h22", y), 2.5);
    layout.paragraph(42, chart_width - 42 - padding, "start", curves[i].name);
  }
  layout.bottom += padding;
  return svg_file(chart_width, layout.bottom, title, layout.svg());
}

// On a page, the legend is a row of buttons.
std::string LineChart::to_html() const {
  std::string legend;
  for (int i = 0; i < std::ssize(curves); ++i) {
    if (!is_in_legend(curves[i])) continue;
    legend += fmt::format(
        R"(<button data-curve="{0}" data-key="{1}" aria-pressed="false"><svg class="picture" viewBox="0 0 30 10" aria-hidden="true">{2}</svg>)"
        R"(<span>{1}</span><b></b></button>)",
        i, escaped(curves[i].name), curve_path(i, "M2 5h26", 3));
  }
  return fmt::format(
      R"(<figure class="chart" data-key="{0}"><figcaption>{0}</figcaption>)"
      R"(<div class="plot" tabindex="0" role="img" aria-label="{0}">{1}<i class="cursor" hidden></i></div>)"
      R"(<output class="readout">Point, touch or use arrow keys to read values.</output>)"
      R"(<div class="legend">{2}</div></figure>)",
      escaped(title), draw(*this, {}, 240, true).inline_svg(), legend);
}

std::string DotChart::to_svg() const {
  const Layout layout = draw(*this, under_title(title));
  return svg_file(chart_width, layout.bottom, title, layout.svg());
}

std::string DotChart::to_html() const {
  return fmt::format(
      R"(<figure class="chart" data-key="{0}"><figcaption>{0}</figcaption>{1}</figure>)",
      escaped(title), draw(*this, {}).inline_svg());
}

}  // namespace tapewalk
