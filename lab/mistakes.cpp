#include "lab/mistakes.hpp"

#include <map>
#include <numeric>

#include "lab/exact.hpp"
#include "rl/returns.hpp"

namespace tapewalk {
namespace {

Tensor rewards_to_go(Batch batch, double gamma = 1) {
  compute_returns(batch, Returns::to_go, gamma);
  return std::move(batch.returns);
}

Tensor immediate_reward(Batch batch) { return std::move(batch.rewards); }

// `for k in range(t, T): total += k`, where rewards[k] was meant.
Tensor summed_index(Batch batch) {
  for_each_episode(batch.endings, [&](int first, int end) {
    std::iota(batch.rewards.begin() + first, batch.rewards.begin() + end, 0);
  });
  return rewards_to_go(std::move(batch));
}

Tensor normalized_per_episode(const Batch& batch) {
  Tensor weights = rewards_to_go(batch);
  for_each_episode(batch.endings, [&](int first, int end) {
    normalize({weights.begin() + first, weights.begin() + end});
  });
  return weights;
}

// Subtracts the batch's mean return after the same action; a continuous one counts by its sign.
Tensor baseline_by_action(const Batch& batch) {
  const auto kind = [&](int t) -> int {
    return batch.actions.shape().rank() == 1 ? batch.actions[t] : batch.actions.row(t)[0] > 0;
  };
  Tensor weights = rewards_to_go(batch);
  std::map<int, double> totals;
  std::map<int, int> counts;
  for (int t = 0; t < batch.size(); ++t) {
    totals[kind(t)] += weights[t];
    ++counts[kind(t)];
  }
  for (int t = 0; t < batch.size(); ++t) weights[t] -= totals[kind(t)] / counts[kind(t)];
  return weights;
}

// 200 steps, in each of which action 1 pays 1 at once. Later rewards only add noise to a step.
Tabular treadmill() { return {"Treadmill", {{{0, 0}, {0, 1}}}, 0, 200}; }

}  // namespace

Tensor broadcast_weights(Batch batch, double gamma) {
  batch.rewards = rewards_to_go(batch, gamma);
  compute_returns(batch, Returns::total, 1);
  return std::move(batch.returns);
}

std::vector<Mistake> classic_mistakes() {
  const Estimator to_go = reinforce_estimator(Returns::to_go, Baseline::none);
  const Estimator centred = reinforce_estimator(Returns::to_go, Baseline::leave_one_out);
  return {
      {{"the immediate reward as the weight", immediate_reward},
       "weigh a step by all the rewards from it on",
       to_go,
       short_corridor()},
      {{"no discount on long episodes", to_go.weights},
       "discount, as far as an action's effects allow",
       {"to-go, gamma 0.9", [](Batch batch) { return rewards_to_go(std::move(batch), 0.9); }},
       treadmill()},
      {{"the [T,1] * [T] broadcast",
        [](Batch batch) { return broadcast_weights(std::move(batch), 1); }},
       "give log-probabilities and returns one shape",
       to_go,
       one_state()},
      {{"summing the loop's index", summed_index},
       "sum rewards[k], not k",
       to_go,
       short_corridor()},
      {{"normalizing within one episode", normalized_per_episode},
       "centre over a batch of episodes",
       centred,
       bandit()},
      {{"a baseline that depends on the action", baseline_by_action},
       "let the baseline see only the state",
       centred,
       one_state()},
  };
}

Study demonstrate(const Mistake& mistake, const Random& random) {
  Policy policy = uniform_policy(mistake.problem);
  return study_estimators(mistake.problem, policy, {mistake.wrong, mistake.right}, 20'000, random);
}

}  // namespace tapewalk
