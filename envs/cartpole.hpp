#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Push a cart left (0) or right (1) to keep a pole upright. Every step pays 1. The state is the
// cart's position and speed, and the pole's angle and spin. As Gymnasium's CartPole-v1, or v0.
class CartPole : public Environment {
 public:
  struct Constants {
    double gravity, cart_mass, pole_mass, half_length, force, seconds_per_step;
    void visit(Fields& fields);
  };
  explicit CartPole(int version = 1, Constants constants = {9.8, 1, 0.1, 0.5, 10, 0.02});

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  std::shared_ptr<Environment> remake(Fields& fields) const override;

 private:
  int version_;
  Constants constants_;
};

}  // namespace tapewalk
