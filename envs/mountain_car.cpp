#include "envs/mountain_car.hpp"

#include <cmath>

namespace tapewalk {
namespace {

void park_in_valley(State state, Random& random) { state[0] = random.uniform(-0.6, -0.4); }

// Moves the car along a road of height sin(3 x), and says whether it has reached the goal.
bool drive(State state, double push, double goal) {
  constexpr double left_wall = -1.2;
  constexpr double right_wall = 0.6;
  constexpr double max_speed = 0.07;
  double& position = state[0];
  double& speed = state[1];

  speed = std::clamp(speed + push - 0.0025 * std::cos(3 * position), -max_speed, max_speed);
  position = std::clamp(position + speed, left_wall, right_wall);
  if (position == left_wall && speed < 0) speed = 0;
  return position >= goal && speed >= 0;
}

}  // namespace

MountainCar::MountainCar()
    : Environment({.name = "MountainCar-v0",
                   .state_size = 2,
                   .observation_size = 2,
                   .actions = ActionSpace::discrete(3),
                   .time_limit = 200,
                   .solved_at = -110,
                   .observation_names = {"position", "speed"},
                   .action_names = {"push left", "coast", "push right"}}) {}

void MountainCar::reset(State state, Random& random) const { park_in_valley(state, random); }

Outcome MountainCar::step(State state, Action action, Random& /*random*/) const {
  return {.reward = -1, .terminated = drive(state, 0.001 * (action.index() - 1), 0.5)};
}

MountainCarContinuous::MountainCarContinuous()
    : Environment({.name = "MountainCarContinuous-v0",
                   .state_size = 2,
                   .observation_size = 2,
                   .actions = ActionSpace::continuous(1, -1, 1),
                   .time_limit = 999,
                   .solved_at = 90,
                   .observation_names = {"position", "speed"},
                   .action_names = {"force"}}) {}

void MountainCarContinuous::reset(State state, Random& random) const {
  park_in_valley(state, random);
}

// As in Gymnasium, the cost is on the force asked for, even if a caller asks past the limit.
Outcome MountainCarContinuous::step(State state, Action action, Random& /*random*/) const {
  const bool arrived = drive(state, 0.0015 * std::clamp(action[0], -1.0, 1.0), 0.45);
  return {.reward = (arrived ? 100 : 0) - 0.1 * action[0] * action[0], .terminated = arrived};
}

}  // namespace tapewalk
