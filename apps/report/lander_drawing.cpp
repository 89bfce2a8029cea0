#include "apps/report/lander_drawing.hpp"

#include <cmath>

#include "envs/lander_layout.hpp"

namespace tapewalk {

std::vector<Stroke> draw_lander(std::span<const double> state) {
  using namespace lander;

  // The picture is a little less tall than the world, and leaves out the rock at the bottom.
  const auto in_picture = [](double right, double up) {
    return Point{right / pixel, up / pixel - 50};
  };
  const Point origin =
      in_picture((state[x] + 1) * width / 2, state[y] * height / 2 + pad_height + leg_down);

  // A point of a part that has turned about the hull's origin, in pixels.
  const auto turned = [&](double turn, double right, double up) {
    return Point{origin.x + right * std::cos(turn) - up * std::sin(turn),
                 origin.y + right * std::sin(turn) + up * std::cos(turn)};
  };
  const auto on_hull = [&](double right, double up) { return turned(state[angle], right, up); };

  Stroke ground{{}, 4, Stroke::scenery};
  for (int i = 0; i < terrain_points; ++i) {
    ground.points.push_back(in_picture(i * width / (terrain_points - 1), state[terrain + i]));
    ground.points.back().y = std::max(ground.points.back().y - 2, 2.0);
  }
  std::vector<Stroke> picture{ground};
  for (const Point foot : {ground.points[4], ground.points[6]}) {
    picture.push_back(
        {{foot, {foot.x, foot.y + 50}, {foot.x + 24, foot.y + 43}, {foot.x, foot.y + 36}},
         3,
         Stroke::goal});
  }

  if (const double power = state[main_power]; power > 0) {
    picture.push_back(
        {{on_hull(-4, -14), on_hull(0, -14 - 26 * power), on_hull(4, -14)}, 6, Stroke::accent});
  }
  if (const double power = state[side_power]; power != 0) {
    const double nozzle = std::copysign(19, -power);
    picture.push_back({{on_hull(nozzle, 12), on_hull(nozzle - 14 * power, 12)}, 5, Stroke::accent});
  }

  for (int i = 0; i < 2; ++i) {
    const auto on_leg = [&](double up) {
      return turned(state[leg_angles + i], -leg_signs[i] * leg_away / pixel,
                    (up - leg_down) / pixel);
    };
    picture.push_back({{on_leg(leg_half_length), on_leg(-leg_half_length)}, 4, Stroke::body});
  }
  Stroke hull{{}, 4, Stroke::body};
  for (const auto& [right, up] : hull_corners) hull.points.push_back(on_hull(right, up));
  hull.points.push_back(hull.points.front());
  picture.push_back(hull);
  picture.push_back({{on_hull(0, 5)}, 12, Stroke::body});
  return picture;
}

}  // namespace tapewalk
