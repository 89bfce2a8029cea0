#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Two hanging links with a motor at the joint between them (torque -1, 0 or 1). Every step costs 1
// until the tip swings a link's length above the pivot. The state is the two angles and the two
// spins. As Gymnasium's Acrobot-v1.
class Acrobot : public Environment {
 public:
  Acrobot();

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
};

}  // namespace tapewalk
