#pragma once

// An environment with a mask, an option, a metric, and a cell's number as its observation.

#include "envs/environment.hpp"

namespace tapewalk::examples {

// Walk from a random cell of a square to its last one. Every step costs 1, and a move off the edge
// is illegal. The state is the row and the column.
struct Gridworld : Environment {
  struct Options {
    int size;
    void visit(Fields& fields) { fields.number("size", size, {2, 100}, "Cells along a side"); }
  };

  explicit Gridworld(Options chosen = {.size = 7})
      : Environment({.name = "Gridworld",
                     .state_size = 2,
                     .observation_size = 1,
                     .actions = ActionSpace::discrete(4).masked(),
                     .time_limit = 10 * chosen.size,
                     .cells = chosen.size * chosen.size,
                     .metrics = {"success"},
                     .action_names = {"up", "down", "left", "right"}}),
        options(chosen) {}

  std::shared_ptr<Environment> remake(Fields& fields) const override {
    return std::make_shared<Gridworld>(fields.read(options));
  }

  void reset(State state, Random& random) const override {
    const int cell = random.below(spec().cells - 1);
    const int row = cell / options.size;
    state[0] = row;
    state[1] = cell % options.size;
  }

  void mask(std::span<const double> state, std::span<bool> legal) const override {
    legal[0] = state[0] > 0;
    legal[1] = state[0] < options.size - 1;
    legal[2] = state[1] > 0;
    legal[3] = state[1] < options.size - 1;
  }

  Outcome step(State state, Action action, Random& /*random*/) const override {
    double& moved = state[action.index() / 2];
    moved += action.index() % 2 == 0 ? -1 : 1;
    require(moved >= 0 && moved < options.size, "that move is illegal");
    return {.reward = -1, .terminated = is_home(state)};
  }

  void observe(std::span<const double> state, std::span<Real> observation) const override {
    observation[0] = state[0] * options.size + state[1];
  }

  void measure(std::span<const double> state, std::span<double> metrics) const override {
    metrics[0] = is_home(state) ? 1 : 0;
  }

  bool is_home(std::span<const double> state) const {
    return state[0] + state[1] == 2 * (options.size - 1);
  }

  Options options;
};

}  // namespace tapewalk::examples
