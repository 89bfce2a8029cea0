#pragma once

// Proximal policy optimization: A2C that takes many steps on each batch. It climbs
//
//   mean_t min(ratio_t A_t, clamp(ratio_t, 1 - clip, 1 + clip) A_t)
//
// where ratio_t = pi(a_t | s_t) / pi_old(a_t | s_t), and so gains nothing by moving far from the
// policy that acted.

#include "base/parallel.hpp"
#include "rl/actor.hpp"
#include "rl/clipped_gain.hpp"
#include "rl/critic.hpp"

namespace tapewalk {

struct PpoOptions {
  double lambda = 0.95;  // GAE's.
  int epochs = 4, minibatch = 128;
  double clip = 0.2;
  double target_kl = 0;  // If above 0, a batch is left once the KL is 1.5 times this.
};

// The formula above, negated, on some rows of a batch that has its advantages and old log_probs.
inline Var ppo_loss(Actor& actor, const Batch& batch, Rows rows, double clip) {
  return -actor.shards.mean(actor.tape, rows, [&](const Shard& shard) {
    const auto [log_prob, entropy] = actor.policy.score(shard, batch);
    const Var log_ratio = log_prob - shard.of(batch.log_probs);
    const Var gain = clipped_gain(log_ratio, shard.of(batch.advantages), clip, shard);
    return mean(actor.with_entropy_bonus(gain, entropy, shard));
  });
}

inline void ppo_improve_policy(Actor& actor, Batch& batch, const PpoOptions& options,
                               Metrics& metrics) {
  actor.compute_old_log_probs(batch);
  for (int epoch = 0; epoch < options.epochs; ++epoch) {
    for (const Rows rows : actor.minibatches(batch, options.minibatch, actor.random)) {
      actor.tape.reset();
      const Var loss = ppo_loss(actor, batch, rows, options.clip);
      metrics.add("policy_loss", loss.item(), rows.count);
      metrics.add(actor.shards.logged);
      if (options.target_kl > 0 && actor.shards.logged["kl"] > 1.5 * options.target_kl) return;

      const Gradients gradients = actor.tape.backward(loss);
      metrics.add("gradient_norm", actor.optimizer->step(gradients, actor.max_gradient_norm));
    }
  }
}

inline void ppo_update(Actor& actor, Critic& critic, Batch& batch, const PpoOptions& options,
                       Metrics& metrics) {
  critic.estimate_advantages(batch, options.lambda, metrics);
  actor.normalize_advantages(batch);
  critic.require_apart_from(actor.policy);
  side_by_side([&] { ppo_improve_policy(actor, batch, options, metrics); },
               [&] { critic.fit(batch, metrics, options.epochs, options.minibatch); });
}

}  // namespace tapewalk
