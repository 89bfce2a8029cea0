#pragma once

// How each environment looks. A picture is a list of strokes, which a page draws as SVG and a
// terminal as dots.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "envs/simulation.hpp"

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

  bool operator==(const Stroke&) const = default;
};

// The strokes for a state, from the back to the front. Their number may change from step to step.
using Drawing = std::function<std::vector<Stroke>(std::span<const double> state)>;

// A picture in pixels, from an environment that renders itself.
using Camera = std::function<RgbImage(const Simulation& simulation)>;

// How a replay shows an environment. It always has the observation and the actions as labelled
// values, and whatever is given here besides.
struct Look {
  Drawing drawing{};
  std::string goal{};         // "Keep the pole up."
  std::string termination{};  // Why an episode ends before its time: "the pole fell".
  Camera camera{};            // In place of a drawing.
};

// For a name that is not built in, the look is empty, and the drawing is draw_bars.
Look look_of(const std::string& environment);
Drawing drawing_of(const std::string& environment);

// If the look has no picture and the environment can draw itself here, gives it that as a camera.
void add_own_camera(Look& look, const Environment& environment);

// A bar for each of the first 12 numbers.
std::vector<Stroke> draw_bars(std::span<const double> numbers);

}  // namespace tapewalk
