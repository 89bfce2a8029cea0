#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Breakout on 10 x 10 pixels, by the rules that Young and Tian (2019) describe for MinAtar. Move
// the paddle left (0), not at all (1) or right (2). Each brick that the ball breaks pays 1, and the
// game ends when the ball gets past the paddle. One time in ten, the last action is repeated in
// place of the chosen one.
//
// The image has four channels of 0 or 1: the paddle, the ball, the cell behind it, and the bricks.
class Bricks : public Environment {
 public:
  static constexpr int side = 10, top_row = 1, rows = 3;  // Of the screen, and of the wall.

  // The state. y counts rows from the top, and `wall` is 1 for each brick that stands, by rows.
  enum Place { paddle, last_move, x, y, speed_x, speed_y, wall, places = wall + rows * side };

  Bricks();

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
};

}  // namespace tapewalk
