// Pictures as dots: for a terminal, and for a video.

#include <algorithm>
#include <cmath>

#include "apps/report/drawings.hpp"
#include "apps/report/svg.hpp"

namespace tapewalk {
namespace {

double distance_to_segment(Point p, Point a, Point b) {
  const double dx = b.x - a.x;
  const double dy = b.y - a.y;
  const double along =
      std::clamp(((p.x - a.x) * dx + (p.y - a.y) * dy) / (dx * dx + dy * dy + 1e-9), 0.0, 1.0);
  return std::hypot(p.x - a.x - along * dx, p.y - a.y - along * dy);
}

// On a grid of dots, calls paint(dot, cover) for each one that the stroke touches. Dots count row
// by row from the top, and `cover` is the part of the dot that is under the stroke.
template <class Paint>
void rasterize(const Stroke& stroke, int width, int height, const Paint& paint) {
  const auto in_dots = [&](Point p) {
    return Point{p.x / picture_width * (width - 1), (1 - p.y / picture_height) * (height - 1)};
  };
  const auto within = [](double value, int size) {
    return value > 0 ? static_cast<int>(std::min<double>(value, size - 1)) : 0;
  };
  const double reach = std::max(0.55, stroke.width / 2 / picture_width * width) + 0.5;
  for (std::size_t i = 0; i < stroke.points.size(); ++i) {
    const Point a = in_dots(stroke.points[i == 0 ? 0 : i - 1]);
    const Point b = in_dots(stroke.points[i]);
    for (int y = within(std::min(a.y, b.y) - reach, height);
         y <= within(std::max(a.y, b.y) + reach, height); ++y) {
      for (int x = within(std::min(a.x, b.x) - reach, width);
           x <= within(std::max(a.x, b.x) + reach, width); ++x) {
        const double cover = reach - distance_to_segment({1.0 * x, 1.0 * y}, a, b);
        if (cover > 0) paint(y * width + x, std::min(cover, 1.0));
      }
    }
  }
}

// A Braille character is U+2800 plus a bit for each of its dots.
std::vector<std::string> braille_of(const std::vector<bool>& dots, int columns, int rows) {
  constexpr int bit_of[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
  std::vector<int> cells(columns * rows);
  for (int dot = 0; dot < std::ssize(dots); ++dot) {
    const int x = dot % (2 * columns);
    const int y = dot / (2 * columns);
    if (dots[dot]) cells[y / 4 * columns + x / 2] |= bit_of[y % 4][x % 2];
  }
  std::vector<std::string> lines(rows);
  for (int i = 0; i < std::ssize(cells); ++i) {
    const std::string utf8{'\xe2', static_cast<char>(0xa0 | cells[i] >> 6),
                           static_cast<char>(0x80 | (cells[i] & 63))};
    lines[i / columns] += cells[i] == 0 ? " " : utf8;
  }
  return lines;
}

}  // namespace

std::vector<std::string> to_braille(const Strokes& picture, int columns, int rows) {
  std::vector<bool> dots(8 * columns * rows);
  for (const Stroke& stroke : picture) {
    rasterize(stroke, 2 * columns, 4 * rows, [&](int dot, double cover) {
      if (cover >= 0.5) dots[dot] = true;
    });
  }
  return braille_of(dots, columns, rows);
}

std::vector<std::string> to_braille(const RgbImage& image, int columns, int rows) {
  std::vector<double> brightness;
  for (int y = 0; y < 4 * rows; ++y) {
    for (int x = 0; x < 2 * columns; ++x) {
      const int pixel =
          y * image.height / (4 * rows) * image.width + x * image.width / (2 * columns);
      double sum = 0;
      for (const unsigned char value : image.rgb.substr(3 * pixel, 3)) sum += value;
      brightness.push_back(sum / 3);
    }
  }
  std::vector<double> sorted = brightness;
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() / 2];
  std::vector<bool> dots;
  dots.reserve(brightness.size());
  for (const double value : brightness) dots.push_back(std::abs(value - usual) > 32);
  return braille_of(dots, columns, rows);
}

RgbImage to_image(const Strokes& picture) {
  RgbImage image{picture_width, picture_height,
                 std::string(3 * picture_width * picture_height, '\xff')};
  for (const Stroke& stroke : picture) {
    const int colour = std::stoi(palette(stroke.ink) + 1, nullptr, 16);  // "#rrggbb"
    rasterize(stroke, image.width, image.height, [&](int pixel, double cover) {
      for (int channel = 0; channel < 3; ++channel) {
        char& value = image.rgb[3 * pixel + channel];
        const double under = static_cast<unsigned char>(value);
        const double ink = colour >> (16 - 8 * channel) & 255;
        value = static_cast<char>(std::lround(std::lerp(under, ink, cover)));
      }
    });
  }
  return image;
}

}  // namespace tapewalk
