#include "envs/acrobot.hpp"

#include <array>

#include "envs/angle.hpp"

namespace tapewalk {
namespace {

using Vector = std::array<double, 4>;

// The equations of motion in Sutton and Barto's book. Each link has mass 1, length 1, moment of
// inertia 1 and its centre of mass half way along; those numbers are multiplied out here.
Vector rates(const Vector& state, double torque) {
  constexpr double g = 9.8;
  const auto [angle1, angle2, spin1, spin2] = state;
  const double sin2 = std::sin(angle2);
  const double cos2 = std::cos(angle2);

  const double inertia = 3.5 + cos2;
  const double coupling = 1.25 + 0.5 * cos2;
  const double pull2 = 0.5 * g * std::sin(angle1 + angle2);
  const double pull1 = 1.5 * g * std::sin(angle1) + pull2 - spin2 * (0.5 * spin2 + spin1) * sin2;
  const double spin2_rate =
      (torque + coupling / inertia * pull1 - 0.5 * spin1 * spin1 * sin2 - pull2) /
      (1.25 - coupling * coupling / inertia);
  return {spin1, spin2, -(coupling * spin2_rate + pull1) / inertia, spin2_rate};
}

Vector moved(Vector state, const Vector& rate, double seconds) {
  for (int i = 0; i < 4; ++i) state[i] += seconds * rate[i];
  return state;
}

}  // namespace

Acrobot::Acrobot()
    : Environment({.name = "Acrobot-v1",
                   .state_size = 4,
                   .observation_size = 6,
                   .actions = ActionSpace::discrete(3),
                   .time_limit = 500,
                   .solved_at = -100,
                   .observation_names = {"cos angle 1", "sin angle 1", "cos angle 2", "sin angle 2",
                                         "spin 1", "spin 2"},
                   .action_names = {"torque -1", "no torque", "torque 1"}}) {}

void Acrobot::reset(State state, Random& random) const {
  for (double& value : state) value = random.uniform(-0.1, 0.1);
}

// One step of the fourth-order Runge-Kutta method.
Outcome Acrobot::step(State state, Action action, Random& /*random*/) const {
  constexpr double seconds = 0.2;
  constexpr double pi = std::numbers::pi;
  const double torque = action.index() - 1;
  const Vector now{state[0], state[1], state[2], state[3]};
  const Vector k1 = rates(now, torque);
  const Vector k2 = rates(moved(now, k1, seconds / 2), torque);
  const Vector k3 = rates(moved(now, k2, seconds / 2), torque);
  const Vector k4 = rates(moved(now, k3, seconds), torque);
  for (int i = 0; i < 4; ++i) state[i] += seconds / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);

  state[0] = wrapped(state[0]);
  state[1] = wrapped(state[1]);
  state[2] = std::clamp(state[2], -4 * pi, 4 * pi);
  state[3] = std::clamp(state[3], -9 * pi, 9 * pi);
  const bool high_enough = -std::cos(state[0]) - std::cos(state[0] + state[1]) > 1;
  return {.reward = high_enough ? 0.0 : -1.0, .terminated = high_enough};
}

void Acrobot::observe(std::span<const double> state, std::span<Real> observation) const {
  for (int link = 0; link < 2; ++link) {
    const Real angle = state[link];
    observation[2 * link] = std::cos(angle);
    observation[2 * link + 1] = std::sin(angle);
    observation[4 + link] = state[2 + link];
  }
}

}  // namespace tapewalk
