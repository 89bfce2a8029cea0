#pragma once

// An environment whose actions have limits of their own, a hundred times apart.

#include <array>

#include "envs/environment.hpp"

namespace tapewalk::examples {

// Each morning, order up to 500 of a cheap product and up to 5 of a dear one. Demand is random, and
// what is left over costs something to keep. The state is the stock of each.
struct Inventory : Environment {
  struct Product {
    double mean_demand, price, cost, keeping;
  };
  static constexpr std::array<Product, 2> products{{{200, 1, 0.5, 0.1}, {2, 100, 50, 10}}};

  Inventory()
      : Environment({.name = "Inventory",
                     .state_size = 2,
                     .observation_size = 2,
                     .actions = ActionSpace::continuous({0, 0}, {500, 5}),
                     .time_limit = 50}) {}

  void reset(State /*state*/, Random& /*random*/) const override {}

  Outcome step(State state, Action action, Random& random) const override {
    double profit = 0;
    for (int i = 0; i < 2; ++i) {
      const auto [mean_demand, price, cost, keeping] = products[i];
      const double sold = std::min(state[i] + action[i], mean_demand * random.uniform(0.5, 1.5));
      state[i] += action[i] - sold;
      profit += price * sold - cost * action[i] - keeping * state[i];
    }
    return {.reward = profit, .terminated = false};
  }
};

}  // namespace tapewalk::examples
