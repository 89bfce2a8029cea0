#pragma once

#include "nn/adam.hpp"
#include "rl/policy.hpp"
#include "rl/returns.hpp"
#include "rl/sequences.hpp"

namespace tapewalk {

// A policy, with all that an algorithm needs to improve it. The policy must outlive it.
struct Actor {
  Actor(Policy& learned, double rate)
      : Actor(learned, std::make_unique<Adam>(learned.parameters(), rate), Random(0)) {}
  Actor(Policy& learned, std::unique_ptr<Optimizer> stepper, Random order)
      : policy(learned),
        optimizer(std::move(stepper)),
        random(order),
        minibatches(policy.state_size() > 0),
        shards(policy.parameters(),
               rows_per_shard(policy.encoder.observation_size, policy.state_size())) {}

  void normalize_advantages(Batch& batch) {
    if (normalization == Normalize::by_batch) normalize(batch.advantages);
    if (normalization == Normalize::running) advantage_scaler.rescale(batch.advantages);
  }

  // Sets batch.log_probs, from the outputs that the policy had when it acted. Call it before the
  // first step.
  void compute_old_log_probs(Batch& batch) {
    batch.log_probs.resize({batch.size()});
    shards.compute({0, batch.size()}, batch.log_probs, [&](const Shard& shard) {
      return policy.score(shard.of(batch.outputs), shard.of(batch.actions)).log_prob;
    });
  }

  // The gain for each row, with the bonus for staying random. Logs the entropy.
  Var with_entropy_bonus(Var gain, Var entropy, const Shard& shard) const {
    shard.log("entropy", entropy);
    return entropy_bonus > 0 ? gain + entropy_bonus * entropy : gain;
  }

  Policy& policy;
  const std::unique_ptr<Optimizer> optimizer;
  double max_gradient_norm = infinity;
  double entropy_bonus = 0;
  Normalize normalization = Normalize::no;
  AdvantageScaler advantage_scaler;

  Random random;  // For the order of the minibatches.
  BatchOrder minibatches;
  Tape tape;
  Shards shards;
};

}  // namespace tapewalk
