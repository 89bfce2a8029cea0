#pragma once

// Trust region policy optimization: the largest gain within a limit on how far the policy moves,
//
//   maximize mean(ratio A)   subject to   mean KL(pi_old || pi) <= max_kl
//
// Near the old policy the gain is g . x for a step x, and the KL is x F x / 2, where F is the
// Fisher matrix. So the best step is along the natural gradient F^-1 g, as far as the limit allows.
// Both are only approximations, so a line search shortens the step until it keeps its promises.

#include "base/parallel.hpp"
#include "rl/actor.hpp"
#include "rl/critic.hpp"
#include "rl/natural_gradient.hpp"

namespace tapewalk {

struct TrpoOptions {
  double lambda = 0.95;  // GAE's.
  double max_kl = 0.01;
  double damping = 0.1;             // Added to F's diagonal.
  int cg_steps = 10;                // Iterations of conjugate gradients.
  int fisher_rows = 512;            // F is estimated from at most so many steps.
  int epochs = 4, minibatch = 128;  // The critic's.
};

// mean(ratio A) at the present policy. It logs the KL in actor.shards.logged.
inline Var trpo_gain(Actor& actor, const Batch& batch) {
  actor.tape.reset();
  return actor.shards.mean(actor.tape, {0, batch.size()}, [&](const Shard& shard) {
    const Var outputs = actor.policy.outputs(shard, batch);
    const auto [log_prob, entropy] = actor.policy.score(outputs, shard.of(batch.actions));
    const Var ratio = exp(log_prob - shard.of(batch.log_probs));
    shard.log("kl", actor.policy.kl(shard, batch, outputs));
    return mean(actor.with_entropy_bonus(ratio * shard.of(batch.advantages), entropy, shard));
  });
}

inline void trpo_improve_policy(Actor& actor, Batch& batch, const TrpoOptions& options,
                                Metrics& metrics) {
  const std::vector<NamedParameter> parameters = actor.policy.parameters();
  const Metrics& logged = actor.shards.logged;
  actor.compute_old_log_probs(batch);
  const Var gain = trpo_gain(actor, batch);
  const double old_gain = gain.item();
  const Direction gradient = direction_of(actor.tape.backward(gain), parameters);
  const double norm = std::sqrt(dot(gradient, gradient));
  require(std::isfinite(norm), "the policy's gradient is NaN or infinite");
  metrics.add("policy_loss", -old_gain);
  metrics.add("entropy", logged["entropy"]);
  metrics.add("gradient_norm", norm);

  const Rows rows = actor.minibatches(batch.size(), options.fisher_rows, actor.random)[0];
  const auto times_fisher = [&](const Direction& v) -> Direction {
    return fisher_product(actor.policy, batch, rows, v, actor.shards) + options.damping * v;
  };
  Direction step =
      conjugate_gradients(times_fisher, gradient / (norm > 0 ? norm : 1), options.cg_steps);
  const double curvature = dot(step, times_fisher(step));
  step *= curvature > 0 ? std::sqrt(2 * options.max_kl / curvature) : 0;

  double fraction = 1;
  for (int tries = 0; tries < 10 && curvature > 0; ++tries, fraction *= 0.7) {
    const Direction tried = fraction * step;
    move_along(tried, parameters);
    if (trpo_gain(actor, batch).item() > old_gain && logged["kl"] <= options.max_kl) {
      metrics.add("kl", logged["kl"]);
      return metrics.add("step_fraction", fraction);
    }
    move_along(-tried, parameters);
  }
  metrics.add("kl", 0);
  metrics.add("step_fraction", 0);
}

inline void trpo_update(Actor& actor, Critic& critic, Batch& batch, const TrpoOptions& options,
                        Metrics& metrics) {
  critic.estimate_advantages(batch, options.lambda, metrics);
  actor.normalize_advantages(batch);
  critic.require_apart_from(actor.policy);
  side_by_side([&] { trpo_improve_policy(actor, batch, options, metrics); },
               [&] { critic.fit(batch, metrics, options.epochs, options.minibatch); });
}

}  // namespace tapewalk
