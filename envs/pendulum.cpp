#include "envs/pendulum.hpp"

#include "envs/angle.hpp"

namespace tapewalk {

constexpr double max_torque = 2;

Pendulum::Pendulum()
    : Environment({.name = "Pendulum-v1",
                   .state_size = 2,
                   .observation_size = 3,
                   .actions = ActionSpace::continuous(1, -max_torque, max_torque),
                   .time_limit = 200}) {}

void Pendulum::reset(State state, Random& random) const {
  state[0] = random.uniform(-std::numbers::pi, std::numbers::pi);
  state[1] = random.uniform(-1, 1);
}

// A rod of mass 1 and length 1, under a gravity of 10.
Outcome Pendulum::step(State state, Action action, Random& /*random*/) const {
  constexpr double g = 10;
  constexpr double seconds = 0.05;
  constexpr double max_spin = 8;
  double& angle = state[0];
  double& spin = state[1];

  const double torque = std::clamp(action[0], -max_torque, max_torque);
  const double tilt = wrapped(angle);
  const double cost = tilt * tilt + 0.1 * spin * spin + 0.001 * torque * torque;
  spin += seconds * (1.5 * g * std::sin(angle) + 3 * torque);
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

}  // namespace tapewalk
