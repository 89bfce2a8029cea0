#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Swing a pendulum up and hold it there, with a torque too weak to lift it directly. The state is
// its angle from upright and its spin; the policy sees cos, sin and spin. As Gymnasium's
// Pendulum-v1.
class Pendulum : public Environment {
 public:
  Pendulum();

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
};

}  // namespace tapewalk
