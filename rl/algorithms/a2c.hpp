#pragma once

// Advantage actor-critic. It climbs
//
//   mean_t A_t log pi(a_t | s_t)
//
// as REINFORCE does, but the critic is more than a baseline. In the advantage A_t it also stands in
// for the rewards that have not been seen yet, which trades variance for bias, and lets a batch be
// a few steps of episodes that are still going on.

#include "base/parallel.hpp"
#include "rl/actor.hpp"
#include "rl/critic.hpp"

namespace tapewalk {

struct A2cOptions {
  double lambda = 0.95;  // GAE's.
};

inline void a2c_improve_policy(Actor& actor, const Batch& batch, Metrics& metrics) {
  Tape& tape = actor.tape;
  tape.reset();
  const Var loss = -actor.shards.mean(tape, {0, batch.size()}, [&](const Shard& shard) {
    const auto [log_prob, entropy] = actor.policy.score(shard, batch);
    return mean(actor.with_entropy_bonus(log_prob * shard.of(batch.advantages), entropy, shard));
  });
  const double norm = actor.optimizer->step(tape.backward(loss), actor.max_gradient_norm);

  metrics.add("policy_loss", loss.item());
  metrics.add("gradient_norm", norm);
  metrics.add(actor.shards.logged);
}

inline void a2c_update(Actor& actor, Critic& critic, Batch& batch, const A2cOptions& options,
                       Metrics& metrics) {
  critic.estimate_advantages(batch, options.lambda, metrics);
  actor.normalize_advantages(batch);
  critic.require_apart_from(actor.policy);
  side_by_side([&] { a2c_improve_policy(actor, batch, metrics); },
               [&] { critic.fit(batch, metrics); });
}

}  // namespace tapewalk
