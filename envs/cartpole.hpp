#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Push a cart left (0) or right (1) to keep a pole upright. Every step pays 1. The state is the
// cart's position and speed, and the pole's angle and spin. As Gymnasium's CartPole-v1, or v0.
class CartPole : public Environment {
 public:
  explicit CartPole(int version = 1);

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
};

}  // namespace tapewalk
