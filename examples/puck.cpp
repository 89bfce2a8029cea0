// An environment of your own, with the whole tapewalk command around it:
//   build/bin/example_puck train --algo ppo

#include <cmath>

#include "apps/command/command_line.hpp"

using namespace tapewalk;

// Push a puck to the middle of a line, and stop it there.
struct Puck : Environment {
  Puck()
      : Environment({.name = "Puck",
                     .state_size = 2,
                     .observation_size = 2,
                     .actions = ActionSpace::continuous(1, -1, 1),
                     .time_limit = 50}) {}

  void reset(State state, Random& random) const override { state[0] = random.uniform(-1, 1); }

  Outcome step(State state, Action action, Random& /*random*/) const override {
    state[1] += 0.1 * action[0];
    state[0] += 0.1 * state[1];
    return {.reward = -std::abs(state[0]), .terminated = false};
  }
};

int main(int argc, char** argv) {
  return command_line(argc, argv, {.environments = {std::make_shared<Puck>()}});
}
