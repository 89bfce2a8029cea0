#include "envs/bricks.hpp"

#include <utility>

namespace tapewalk {

Bricks::Bricks()
    : Environment({.name = "Bricks",
                   .state_size = places,
                   .observation_size = 4 * side * side,
                   .actions = ActionSpace::discrete(3),
                   .time_limit = 1000,
                   .observation_shape = {4, side, side},
                   .action_names = {"left", "stay", "right"},
                   .is_byte_image = true}) {}

void Bricks::reset(State state, Random& random) const {
  state[paddle] = 4;
  state[x] = random.below(side);
  state[y] = top_row + rows;
  state[speed_x] = random.below(2) == 0 ? -1 : 1;
  state[speed_y] = 1;
  std::ranges::fill(state.subspan(wall), 1);
}

Outcome Bricks::step(State state, Action action, Random& random) const {
  if (random.uniform() >= 0.1) state[last_move] = action.index() - 1;
  state[paddle] = std::clamp(state[paddle] + state[last_move], 0.0, side - 1.0);

  // Whether the ball bounces off this cell. A brick that is there breaks.
  const State bricks = state.subspan(wall);
  double reward = 0;
  const auto hits = [&](int column, int row) {
    if (column < 0 || column >= side || row < 0) return true;
    if (row < top_row || row >= top_row + rows) return false;
    const double brick = std::exchange(bricks[(row - top_row) * side + column], 0);
    reward += brick;
    return brick == 1;
  };

  // A diagonal is a move sideways and then one up or down. What is in the way reflects either.
  const bool was_over_paddle = state[x] == state[paddle];
  if (hits(state[x] + state[speed_x], state[y])) {
    state[speed_x] *= -1;
  } else {
    state[x] += state[speed_x];
  }
  const bool reaches_bottom = state[y] + state[speed_y] == side - 1;
  if (reaches_bottom && (was_over_paddle || state[x] == state[paddle])) {
    state[speed_y] = -1;
    if (!was_over_paddle) state[speed_x] *= -1;  // The paddle's near side sends it back.
  } else if (hits(state[x], state[y] + state[speed_y])) {
    state[speed_y] *= -1;
  } else {
    state[y] += state[speed_y];
  }

  // A new wall waits until the ball is out of its way.
  const bool is_cleared = std::ranges::count(bricks, 1) == 0;
  if (is_cleared && state[y] >= top_row + rows) std::ranges::fill(bricks, 1);
  return {.reward = reward, .terminated = state[y] == side - 1};
}

void Bricks::observe(std::span<const double> state, std::span<Real> observation) const {
  const auto pixel = [&](int channel, int column, int row) {
    return &observation[(channel * side + std::clamp(row, 0, side - 1)) * side +
                        std::clamp(column, 0, side - 1)];
  };
  std::ranges::fill(observation, 0);
  *pixel(0, state[paddle], side - 1) = 1;
  *pixel(1, state[x], state[y]) = 1;
  *pixel(2, state[x] - state[speed_x], state[y] - state[speed_y]) = 1;
  std::ranges::copy(state.subspan(wall), pixel(3, 0, top_row));
}

}  // namespace tapewalk
