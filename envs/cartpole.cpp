#include "envs/cartpole.hpp"

#include <cmath>
#include <numbers>

#include "base/error.hpp"

namespace tapewalk {
namespace {

constexpr double gravity = 9.8;
constexpr double total_mass = 1.1;
constexpr double pole_share = 0.1 / total_mass;  // Of the mass.
constexpr double half_length = 0.5;
constexpr double force = 10;
constexpr double seconds_per_step = 0.02;
constexpr double max_position = 2.4;
constexpr double max_angle = 12 * std::numbers::pi / 180;

}  // namespace

CartPole::CartPole(int version)
    : Environment({.name = fmt::format("CartPole-v{}", version),
                   .state_size = 4,
                   .observation_size = 4,
                   .actions = ActionSpace::discrete(2),
                   .time_limit = version == 0 ? 200 : 500,
                   .solved_at = version == 0 ? 195 : 475}) {
  require(version == 0 || version == 1, "CartPole has versions 0 and 1, not {}", version);
}

void CartPole::reset(State state, Random& random) const {
  for (double& value : state) value = random.uniform(-0.05, 0.05);
}

Outcome CartPole::step(State state, Action action, Random& /*random*/) const {
  double& position = state[0];
  double& speed = state[1];
  double& angle = state[2];
  double& spin = state[3];

  const double sin = std::sin(angle);
  const double cos = std::cos(angle);
  const double direction = 2 * action.index() - 1;
  const double push =
      direction * (force / total_mass) + pole_share * half_length * spin * spin * sin;
  const double spin_rate =
      (gravity * sin - cos * push) / (half_length * (4.0 / 3 - pole_share * cos * cos));
  const double speed_rate = push - pole_share * half_length * cos * spin_rate;

  // Euler's method: each quantity moves by its rate from before the step.
  position += seconds_per_step * speed;
  speed += seconds_per_step * speed_rate;
  angle += seconds_per_step * spin;
  spin += seconds_per_step * spin_rate;
  return {.reward = 1,
          .terminated = std::abs(position) > max_position || std::abs(angle) > max_angle};
}

}  // namespace tapewalk
