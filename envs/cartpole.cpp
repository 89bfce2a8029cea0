#include "envs/cartpole.hpp"

#include <cmath>
#include <numbers>

#include "envs/hidden_speeds.hpp"

namespace tapewalk {
namespace {

constexpr double max_position = 2.4;
constexpr double max_angle = 12 * std::numbers::pi / 180;

}  // namespace

CartPole::CartPole(int version, Constants constants)
    : Environment({.name = fmt::format("CartPole-v{}", version),
                   .state_size = 4,
                   .observation_size = 4,
                   .actions = ActionSpace::discrete(2),
                   .time_limit = version == 0 ? 200 : 500,
                   .solved_at = version == 0 ? 195 : 475,
                   .observation_names = {"position", "speed", "angle", "spin"},
                   .action_names = {"push left", "push right"}}),
      version_(version),
      constants_(constants) {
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

  const auto [gravity, cart_mass, pole_mass, half_length, force, seconds_per_step] = constants_;
  const double total_mass = cart_mass + pole_mass;
  const double pole_fraction = pole_mass / total_mass;
  const double sin = std::sin(angle);
  const double cos = std::cos(angle);
  const double direction = 2 * action.index() - 1;
  const double push =
      direction * (force / total_mass) + pole_fraction * half_length * spin * spin * sin;
  const double spin_rate =
      (gravity * sin - cos * push) / (half_length * (4.0 / 3 - pole_fraction * cos * cos));
  const double speed_rate = push - pole_fraction * half_length * cos * spin_rate;

  // Euler's method: each quantity moves by its rate from before the step.
  position += seconds_per_step * speed;
  speed += seconds_per_step * speed_rate;
  angle += seconds_per_step * spin;
  spin += seconds_per_step * spin_rate;
  return {.reward = 1,
          .terminated = std::abs(position) > max_position || std::abs(angle) > max_angle};
}

void CartPole::Constants::visit(Fields& fields) {
  fields.number("gravity", gravity, {0, 1000}, "In m/s^2");
  fields.number("cart_mass", cart_mass, Range::above(0, 1000), "In kg");
  fields.number("pole_mass", pole_mass, Range::above(0, 1000), "In kg");
  fields.number("half_length", half_length, Range::above(0, 100), "Of the pole, in m");
  fields.number("force", force, Range::above(0, 1000), "Of a push, in N");
  fields.number("seconds_per_step", seconds_per_step, Range::above(0, 1), "The time step");
}

std::shared_ptr<Environment> CartPole::remake(Fields& fields) const {
  const auto made = std::make_shared<CartPole>(version_, fields.read(constants_));
  return offer_to_hide_speeds(made, {1, 3}, fields);
}

}  // namespace tapewalk
