#pragma once

#include "rl/rl.hpp"

namespace tapewalk {

// Counts 0, 1, 2, ... and pays the listed rewards, whatever the action.
struct Counter : Environment {
  Counter(std::vector<double> pay, int time_limit)
      : Environment({"Counter", 1, 1, ActionSpace::discrete(2), time_limit}),
        rewards(std::move(pay)) {}

  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State state, Action /*action*/, Random& /*random*/) const override {
    const double reward = rewards.at(state[0]++);
    return {reward, state[0] == rewards.size()};
  }
  std::vector<double> rewards;
};

// A network that always gives one number.
struct Always : Module {
  explicit Always(Real number) : value(Tensor::full({}, number)) {}
  Var forward(Var x) const override {
    return broadcast_to(x.tape().parameter(value), {x.shape()[0], 1});
  }
  void visit(Visitor& visitor) override { visitor.parameter("value", value); }
  Parameter value;
};

// A batch of terminated episodes with these rewards.
inline Batch batch_of(const std::vector<std::vector<Real>>& episodes) {
  Batch batch;
  std::vector<Real> rewards;
  for (const std::vector<Real>& episode : episodes) {
    rewards.insert(rewards.end(), episode.begin(), episode.end());
    batch.endings.resize(rewards.size(), Ending::none);
    batch.endings.back() = Ending::terminated;
  }
  batch.rewards = Tensor::vector(rewards);
  return batch;
}

}  // namespace tapewalk
