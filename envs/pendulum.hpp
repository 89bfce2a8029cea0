#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Swing a pendulum up and hold it there, with a torque too weak to lift it directly. The state is
// its angle from upright and its spin; the policy sees cos, sin and spin. As Gymnasium's
// Pendulum-v1.
class Pendulum : public Environment {
 public:
  struct Constants {
    double gravity, mass, length, max_torque, max_spin, seconds_per_step;
    void visit(Fields& fields);
  };
  Pendulum() : Pendulum({10, 1, 1, 2, 8, 0.05}) {}
  explicit Pendulum(Constants constants);

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
  std::shared_ptr<Environment> remake(Fields& fields) const override;

 private:
  Constants constants_;
};

}  // namespace tapewalk
