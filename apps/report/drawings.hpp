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
using Strokes = std::vector<Stroke>;  // From the back to the front.

// The picture of a state. Its number of strokes may change from step to step.
using Drawing = std::function<Strokes(std::span<const double> state)>;

// How a replay shows an environment. It always has the observation and the actions as labelled
// values, and whatever is given here besides.
struct Scene {
  Drawing drawing{};
  std::string goal{};         // "Keep the pole up."
  std::string termination{};  // Why an episode ends before its time: "the pole fell".

  // In place of a drawing: pixels, from an environment that renders itself.
  std::function<RgbImage(const Simulation& simulation)> camera{};
  // In place of `termination`, where there are several causes: tells them by the last step.
  std::function<std::string(std::span<const double> state, double reward)> cause{};
};

// It is empty for a name that is not built in.
Scene scene_of(const std::string& environment);

// If the scene has no picture and the environment can draw itself here, gives it that as a camera.
void add_own_camera(Scene& scene, const Environment& environment);

Strokes draw_bars(std::span<const double> numbers);  // A bar for each of the first 12.

// A stroke as an SVG path's data, and as a whole <path> around `inside`.
std::string path_data(const Stroke& stroke);
std::string to_svg(const Stroke& stroke, const std::string& inside = "");

// An <svg> for a page that has colours.css.
std::string to_html(const Strokes& picture);

// As dots, for a terminal: with Braille characters of 2 x 4 dots. Each returns a string for each
// row. Of an image, the dots are whatever stands out from its usual brightness.
std::vector<std::string> to_braille(const Strokes& picture, int columns, int rows);
std::vector<std::string> to_braille(const RgbImage& image, int columns, int rows);

// For a video: in the charts' colours, on white.
RgbImage to_image(const Strokes& picture);

}  // namespace tapewalk
