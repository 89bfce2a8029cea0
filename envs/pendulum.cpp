#include "envs/pendulum.hpp"

#include "envs/angle.hpp"
#include "envs/hidden_speeds.hpp"

namespace tapewalk {

Pendulum::Pendulum(Constants constants)
    : Environment(
          {.name = "Pendulum-v1",
           .state_size = 2,
           .observation_size = 3,
           .actions = ActionSpace::continuous(1, -constants.max_torque, constants.max_torque),
           .time_limit = 200,
           .observation_names = {"cos angle", "sin angle", "spin"},
           .action_names = {"torque"}}),
      constants_(constants) {}

void Pendulum::reset(State state, Random& random) const {
  state[0] = random.uniform(-std::numbers::pi, std::numbers::pi);
  state[1] = random.uniform(-1, 1);
}

// A rod that turns about its end has the moment of inertia mass length^2 / 3.
Outcome Pendulum::step(State state, Action action, Random& /*random*/) const {
  const auto [gravity, mass, length, max_torque, max_spin, seconds] = constants_;
  double& angle = state[0];
  double& spin = state[1];

  const double torque = std::clamp(action[0], -max_torque, max_torque);
  const double tilt = wrapped(angle);
  const double cost = tilt * tilt + 0.1 * spin * spin + 0.001 * torque * torque;
  spin +=
      seconds * (1.5 * gravity / length * std::sin(angle) + 3 / (mass * length * length) * torque);
  spin = std::clamp(spin, -max_spin, max_spin);
  angle += seconds * spin;
  return {.reward = -cost, .terminated = false};
}

void Pendulum::observe(std::span<const double> state, std::span<Real> observation) const {
  const Real angle = wrapped(state[0]);
  observation[0] = std::cos(angle);
  observation[1] = std::sin(angle);
  observation[2] = state[1];
}

void Pendulum::Constants::visit(Fields& fields) {
  fields.number("gravity", gravity, {0, 1000}, "In m/s^2");
  fields.number("mass", mass, Range::above(0, 1000), "In kg");
  fields.number("length", length, Range::above(0, 100), "In m");
  fields.number("max_torque", max_torque, Range::above(0, 1000), "In N m");
  fields.number("max_spin", max_spin, Range::above(0, 1000), "In radians a second");
  fields.number("seconds_per_step", seconds_per_step, Range::above(0, 1), "The time step");
}

std::shared_ptr<Environment> Pendulum::remake(Fields& fields) const {
  return offer_to_hide_speeds(std::make_shared<Pendulum>(fields.read(constants_)), {2}, fields);
}

}  // namespace tapewalk
