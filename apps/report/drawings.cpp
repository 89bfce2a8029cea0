#include "apps/report/drawings.hpp"

#include <algorithm>
#include <cmath>

#include "apps/report/svg.hpp"
#include "envs/bricks.hpp"
#include "envs/finite_mdp.hpp"
#include "envs/lander_layout.hpp"
#include "envs/t_maze.hpp"

namespace tapewalk {
namespace {

// The end of a rod that leans clockwise from upright by `angle`.
Point tip_of(Point from, double length, double angle) {
  return {from.x + length * std::sin(angle), from.y + length * std::cos(angle)};
}

Strokes draw_cartpole(std::span<const double> state) {
  const double metre = 108;
  const Point cart{300 + metre * state[0], 100};
  const Point hinge{cart.x, 114};
  return {{{{300 - 2.4 * metre, 96},
            {300 - 2.4 * metre, 80},
            {300 + 2.4 * metre, 80},
            {300 + 2.4 * metre, 96}},
           3,
           Stroke::scenery},
          {{{cart.x - 22, cart.y}, {cart.x + 22, cart.y}}, 34, Stroke::body},
          {{hinge, tip_of(hinge, 170, state[2])}, 11, Stroke::accent}};
}

Strokes draw_pendulum(std::span<const double> state) {
  const Point pivot{300, 180};
  const Point bob = tip_of(pivot, 135, -state[0]);
  return {{{{300, 338}, {300, 352}}, 4, Stroke::goal},
          {{pivot, bob}, 12, Stroke::accent},
          {{bob}, 32, Stroke::accent},
          {{pivot}, 20, Stroke::scenery}};
}

// Its angles count from hanging straight down.
Strokes draw_acrobot(std::span<const double> state) {
  const double link = 82;
  const Point pivot{300, 180};
  const Point elbow = tip_of(pivot, -link, -state[0]);
  return {{{{120, 180 + link}, {480, 180 + link}}, 3, Stroke::goal},
          {{pivot, elbow}, 14, Stroke::body},
          {{elbow, tip_of(elbow, -link, -state[0] - state[1])}, 14, Stroke::accent},
          {{pivot}, 20, Stroke::scenery}};
}

Strokes draw_mountain_car(std::span<const double> state, double goal) {
  const auto road = [](double x) {
    return Point{24 + (x + 1.2) * 306, 160 + 125 * std::sin(3 * x)};
  };
  Stroke hill{{}, 3, Stroke::scenery};
  for (int i = 0; i <= 36; ++i) hill.points.push_back(road(-1.2 + 0.05 * i));
  const Point flag = road(goal);
  const double slope = std::atan(125 * 3 * std::cos(3 * state[0]) / 306);
  const Point car = tip_of(road(state[0]), 14, -slope);
  const double quarter_turn = std::acos(0);
  return {hill,
          {{flag, {flag.x, flag.y + 56}, {flag.x + 26, flag.y + 46}, {flag.x, flag.y + 36}},
           4,
           Stroke::goal},
          {{tip_of(car, -14, quarter_turn - slope), tip_of(car, 14, quarter_turn - slope)},
           22,
           Stroke::accent}};
}

// The terrain, the flags, and the lander with its flames.
Strokes draw_lander(std::span<const double> state) {
  using namespace lander;
  const auto in_pixels = [](double right, double up) { return Point{right / pixel, up / pixel}; };
  const Point origin =
      in_pixels((state[x] + 1) * width / 2, state[y] * height / 2 + pad_height + leg_down);

  // A point of a part that has turned about the hull's origin, in pixels.
  const auto turned = [&](double turn, double right, double up) {
    return Point{origin.x + right * std::cos(turn) - up * std::sin(turn),
                 origin.y + right * std::sin(turn) + up * std::cos(turn)};
  };
  const auto on_hull = [&](double right, double up) { return turned(state[angle], right, up); };

  Stroke ground{{}, 4, Stroke::scenery};
  for (int i = 0; i < terrain_points; ++i) {
    ground.points.push_back(in_pixels(i * width / (terrain_points - 1), state[terrain + i]));
    ground.points.back().y -= 2;  // The top of the stroke is the surface.
  }
  Strokes picture{ground};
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

  // The sky has no ceiling, so the view draws back as far as it must to keep the lander in it.
  const double middle = picture_width / 2.0, reach = 46;  // From the origin to a flame's tip.
  const double zoom = std::min({0.78, picture_height / (std::abs(origin.y) + reach),
                                middle / (std::abs(origin.x - middle) + reach)});
  for (Stroke& stroke : picture) {
    stroke.width = std::ceil(stroke.width * zoom);
    for (Point& point : stroke.points) point = {middle + zoom * (point.x - middle), zoom * point.y};
  }
  return picture;
}

// Its last step pays 100 only if it has come to rest. The flags stand at x = -0.2 and 0.2.
const char* end_of_flight(std::span<const double> state, double reward) {
  const double distance = std::abs(state[lander::x]);
  if (reward > 0) {
    return distance <= 0.2 ? "it landed between the flags" : "it landed outside the flags";
  }
  return distance >= 1 ? "it flew off to the side" : "it crashed";
}

// A dot for each square of floor, and a disc for the goal, a hole, a cliff and the walker.
Strokes draw_squares(const std::vector<std::string>& map, std::span<const double> state) {
  const int rows = static_cast<int>(map.size()), columns = static_cast<int>(map[0].size());
  const int side = std::min(picture_width / columns, picture_height / rows);
  const auto middle_of = [&](int cell) {
    const int row = cell / columns, column = cell % columns;
    return Point{picture_width / 2.0 + side * (column + 0.5 - columns / 2.0),
                 picture_height / 2.0 - side * (row + 0.5 - rows / 2.0)};
  };
  Strokes picture;
  for (int cell = 0; cell < rows * columns; ++cell) {
    const char square = map[cell / columns][cell % columns];
    const bool is_floor = square == '.' || square == 'S';
    const Stroke::Ink ink = is_floor        ? Stroke::scenery
                            : square == 'G' ? Stroke::goal
                                            : Stroke::accent;
    picture.push_back({{middle_of(cell)}, std::round(side * (is_floor ? 0.12 : 0.85)), ink});
  }
  picture.push_back(
      {{middle_of(static_cast<int>(state[0]))}, std::round(side * 0.5), Stroke::body});
  return picture;
}

Drawing drawing_of(const std::vector<std::string>& map) {
  return [map](auto state) { return draw_squares(map, state); };
}

// The green disc is where the cue points. The policy sees that only from the first cell.
Strokes draw_t_maze(std::span<const double> state) {
  const Point walker{80 + 440 * state[TMaze::cell] / state[TMaze::junction],
                     180 + 110 * state[TMaze::turn]};
  return {{{{480, 220},
            {40, 220},
            {40, 140},
            {480, 140},
            {480, 30},
            {560, 30},
            {560, 330},
            {480, 330},
            {480, 220}},
           3,
           Stroke::scenery},
          {{{520, 180 + 110 * state[TMaze::cue]}}, 60, Stroke::goal},
          {{walker}, 40, Stroke::body}};
}

Strokes draw_bricks(std::span<const double> state) {
  const auto at = [](double column, double row) {
    return Point{147 + 34 * column, 333 - 34 * row};
  };
  const auto bar = [&](double column, double row, Stroke::Ink ink) {
    return Stroke{{at(column - 0.2, row), at(column + 0.2, row)}, 17, ink};
  };
  Strokes picture{
      {{at(-0.6, 9.5), at(-0.6, -0.6), at(9.6, -0.6), at(9.6, 9.5)}, 3, Stroke::scenery},
      bar(state[Bricks::paddle], Bricks::side - 1, Stroke::body),
      {{at(state[Bricks::x], state[Bricks::y])}, 22, Stroke::accent}};
  for (int i = 0; i < Bricks::rows * Bricks::side; ++i) {
    const int column = i % Bricks::side, row = Bricks::top_row + i / Bricks::side;
    if (state[Bricks::wall + i] == 1) picture.push_back(bar(column, row, Stroke::goal));
  }
  return picture;
}

const char* end_of_balancing(std::span<const double> state, double /*reward*/) {
  return std::abs(state[0]) > 2.4 ? "the cart left the track" : "the pole leaned past 12 degrees";
}

}  // namespace

// The bars are squashed so that any value fits.
Strokes draw_bars(std::span<const double> numbers) {
  Strokes picture{{{{40, 180}, {560, 180}}, 2, Stroke::scenery}};
  const int count = std::min<int>(numbers.size(), 12);
  for (int i = 0; i < count; ++i) {
    const double x = 40 + 520 * (i + 0.5) / count;
    picture.push_back(
        {{{x, 180}, {x, 180 + 150 * numbers[i] / (1 + std::abs(numbers[i]))}}, 24, Stroke::body});
  }
  return picture;
}

Scene scene_of(const std::string& environment) {
  if (environment == "CartPole-v0" || environment == "CartPole-v1") {
    return {.drawing = draw_cartpole,
            .goal = "Keep the pole up and the cart on its track. Each step pays 1.",
            .cause = end_of_balancing};
  }
  if (environment == "Pendulum-v1") {
    return {draw_pendulum,
            "Swing the pendulum up to the green mark and hold it there. Each step costs more the "
            "further it is from there."};
  }
  if (environment == "Acrobot-v1") {
    return {draw_acrobot, "Swing the tip above the green line. Each step until then costs 1.",
            "the tip passed the line"};
  }
  if (environment == "ShortCorridor") {
    return {drawing_of({"S..G"}),
            "Reach the green cell. Each step costs 1. All cells look alike, and in the second one "
            "left and right are swapped.",
            "it reached the last cell"};
  }
  if (environment == "CliffWalking-v1") {
    return {drawing_of(cliff_walking().map()),
            "Reach the green square. Each step costs 1, and a fall costs 100 and starts over.",
            "it reached the goal"};
  }
  if (environment == "FrozenLake-v1") {
    return {.drawing = drawing_of(frozen_lake().map()),
            .goal = "Reach the green square, which pays 1. Two moves in three slip to a side.",
            .cause = [](auto /*state*/, double reward) {
              return reward > 0 ? "it reached the goal" : "it fell into a hole";
            }};
  }
  if (environment == "TMaze") {
    return {draw_t_maze,
            "Turn towards the green disc, which pays 1. Only the first observation shows its side.",
            "it turned"};
  }
  if (environment == "Bricks") {
    return {draw_bricks, "Keep the ball in play. Each brick that it breaks pays 1.",
            "the ball got past the paddle"};
  }
  if (environment == "MountainCar-v0") {
    return {[](auto state) { return draw_mountain_car(state, 0.5); },
            "Rock the car up to the flag. Each step costs 1.", "the car reached the flag"};
  }
  if (environment == "MountainCarContinuous-v0") {
    return {[](auto state) { return draw_mountain_car(state, 0.45); },
            "Rock the car up to the flag, which pays 100. Force has a cost.",
            "the car reached the flag"};
  }
  if (environment == "LunarLander-v3" || environment == "LunarLanderContinuous-v3") {
    return {
        .drawing = draw_lander,
        .goal =
            "Land between the flags. Coming to rest pays 100, a crash costs 100, and fuel costs "
            "a little.",
        .cause = end_of_flight};
  }
  return {};
}

void add_own_camera(Scene& scene, const Environment& environment) {
  if (scene.drawing || scene.camera || !environment.is_stateful()) return;
  if (Simulation(environment, Random(0), Watched::yes).render().width == 0) return;
  scene.camera = &Simulation::render;
}

std::string path_data(const Stroke& stroke) {
  std::string path;
  for (const Point& point : stroke.points) {
    path += fmt::format("{}{} {}", path.empty() ? 'M' : 'L', std::lround(point.x),
                        std::lround(picture_height - point.y));
  }
  return stroke.points.size() == 1 ? path + "h0.01" : path;
}

std::string to_svg(const Stroke& stroke, const std::string& inside) {
  return svg_path(stroke.ink, path_data(stroke), stroke.width, "", inside);
}

// The attributes are for the paths that replay.js puts in.
std::string to_html(const Strokes& picture) {
  std::string paths;
  for (const Stroke& stroke : picture) paths += to_svg(stroke);
  return fmt::format(
      R"(<svg class="picture" viewBox="0 0 {} {}" stroke="currentColor" )"
      R"(stroke-linecap="round" stroke-linejoin="round" aria-hidden="true">{}</svg>)",
      picture_width, picture_height, paths);
}

}  // namespace tapewalk
