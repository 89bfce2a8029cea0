// A recurrent layer of your own, in the policy and the critic of the whole command:
//
//   build/bin/example_own_cell train --env TMaze --algo ppo

#include "apps/command/command_line.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

// The minimal gated unit: one gate f both forgets the state and lets the new one in.
struct MinimalGatedUnit : Cell {
  MinimalGatedUnit(int inputs, int width, Random& random)
      : Cell(width), forget(inputs + width, width, random), fresh(inputs + width, width, random) {}

  Var step(Var x, Var& state) const override {
    const Var f = sigmoid(forget(concat({x, state}, 1)) - 2);
    state = (1 - f) * state + f * tanh(fresh(concat({x, f * state}, 1)));
    return state;
  }
  void visit(Visitor& visitor) override {
    visitor.child("forget", forget);
    visitor.child("fresh", fresh);
  }

  Linear forget, fresh;
};

int main(int argc, char** argv) {
  const auto make = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(MinimalGatedUnit(inputs, 32, random),
                                        Linear(32, outputs, random));
  };
  return command_line(argc, argv, {.networks = {.policy = make, .critic = make}});
}
