#pragma once

// A car in a valley, too weak to climb out except by rocking back and forth. The state is its
// position and speed.

#include "envs/environment.hpp"

namespace tapewalk {

// Push left (0), not at all (1) or right (2). Every step costs 1. As Gymnasium's MountainCar-v0.
class MountainCar : public Environment {
 public:
  MountainCar();

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
};

// Push with a force from -1 to 1, at a cost of a tenth of its square. The goal pays 100. As
// Gymnasium's MountainCarContinuous-v0.
class MountainCarContinuous : public Environment {
 public:
  MountainCarContinuous();

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
};

}  // namespace tapewalk
