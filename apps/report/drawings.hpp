#pragma once

// How each environment looks. A picture is a list of strokes, which a page draws as SVG and a
// terminal as dots.

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace tapewalk {

// From (0, 0) at the bottom left of the picture to (picture_width, picture_height).
struct Point {
  double x, y;
  bool operator==(const Point&) const = default;
};
inline constexpr int picture_width = 600;
inline constexpr int picture_height = 360;

// A line with round ends through the points; a single point makes a disc.
struct Stroke {
  enum Ink { body = 0, accent = 1, goal = 2, scenery = 6 };  // Places in the charts' palette.

  std::vector<Point> points;
  double width;
  Ink ink;
};

// Gives the same number of strokes for every state.
using Drawing = std::function<std::vector<Stroke>(std::span<const double> state)>;

// An environment without a drawing of its own gets a bar for each number of its state.
Drawing drawing_of(const std::string& environment);

}  // namespace tapewalk
