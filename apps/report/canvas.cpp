#include "apps/report/canvas.hpp"

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

double distance_to_segment(Point p, Point a, Point b) {
  const double dx = b.x - a.x;
  const double dy = b.y - a.y;
  const double along =
      std::clamp(((p.x - a.x) * dx + (p.y - a.y) * dy) / (dx * dx + dy * dy + 1e-9), 0.0, 1.0);
  return std::hypot(p.x - a.x - along * dx, p.y - a.y - along * dy);
}

}  // namespace

std::vector<std::string> to_braille(const std::vector<Stroke>& picture, int columns, int rows) {
  const int width = 2 * columns;
  const int height = 4 * rows;
  const auto in_dots = [&](Point p) {
    return Point{p.x / picture_width * (width - 1), (1 - p.y / picture_height) * (height - 1)};
  };
  const auto within = [](double value, int size) {
    return value > 0 ? static_cast<int>(std::min<double>(value, size - 1)) : 0;
  };

  // A Braille character is U+2800 plus a bit for each dot, in this order.
  constexpr int bit_of[4][2] = {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
  std::vector<int> cells(columns * rows);
  for (const Stroke& stroke : picture) {
    const double radius = std::max(0.55, stroke.width / 2 / picture_width * width);
    for (std::size_t i = 0; i < stroke.points.size(); ++i) {
      const Point a = in_dots(stroke.points[i == 0 ? 0 : i - 1]);
      const Point b = in_dots(stroke.points[i]);
      for (int y = within(std::min(a.y, b.y) - radius, height);
           y <= within(std::max(a.y, b.y) + radius, height); ++y) {
        for (int x = within(std::min(a.x, b.x) - radius, width);
             x <= within(std::max(a.x, b.x) + radius, width); ++x) {
          if (distance_to_segment({1.0 * x, 1.0 * y}, a, b) <= radius) {
            cells[y / 4 * columns + x / 2] |= bit_of[y % 4][x % 2];
          }
        }
      }
    }
  }

  std::vector<std::string> lines(rows);
  for (int i = 0; i < std::ssize(cells); ++i) {
    const std::string utf8{'\xe2', static_cast<char>(0xa0 | cells[i] >> 6),
                           static_cast<char>(0x80 | (cells[i] & 63))};
    lines[i / columns] += cells[i] == 0 ? " " : utf8;
  }
  return lines;
}

}  // namespace tapewalk
