// Proximal policy optimization: A2C that takes many steps on each batch. After the first, the batch
// comes from an older policy, so each step is weighed by ratio = pi(a | s) / pi_old(a | s), and
//
//   gain = min(ratio A, clamp(ratio, 1 - clip, 1 + clip) A)
//
// stops growing once the ratio has moved by `clip` in the direction that the advantage A asks for.

#include "base/parallel.hpp"
#include "rl/algorithms.hpp"

namespace tapewalk {
namespace {

// log pi_old(a | s), from the outputs that the policy had when it acted.
void compute_old_log_probs(Agent& agent, Batch& batch) {
  batch.log_probs.resize({batch.size()});
  agent.actor.compute({0, batch.size()}, batch.log_probs, [&](const auto& on_tape) {
    const Var outputs = on_tape(batch.outputs);
    return agent.policy.score(outputs, on_tape(batch.actions)).log_prob;
  });
}

Update improve_policy(Agent& agent, Batch& batch, const Settings& settings) {
  compute_old_log_probs(agent, batch);
  const double rows_seen = static_cast<double>(batch.size()) * settings.epochs;
  Update update{.gradient_steps = 0};
  agent.actor.for_each_minibatch(batch.size(), settings.epochs, settings.minibatch, [&](Rows rows) {
    update.gradient_norm += agent.actor.descend(rows, [&](const auto& on_tape) {
      const Var outputs = agent.policy(on_tape(batch.observations));
      const auto [log_prob, entropy] = agent.policy.score(outputs, on_tape(batch.actions));
      const Var log_ratio = log_prob - on_tape(batch.log_probs);
      const Var ratio = exp(log_ratio);
      const Var clipped = clamp(ratio, 1 - settings.clip, 1 + settings.clip);
      const Var advantage = on_tape(batch.advantages);
      Var gain = sum(minimum(ratio * advantage, clipped * advantage));
      if (settings.entropy_bonus > 0) gain = gain + settings.entropy_bonus * sum(entropy);

      update.policy_loss -= gain.item() / rows_seen;
      update.entropy += sum(entropy).item() / rows_seen;
      update.kl += sum(ratio - 1 - log_ratio).item() / rows_seen;  // Never negative, and unbiased.
      update.clip_fraction += (ratio.size() - sum(equal(ratio, clipped)).item()) / rows_seen;
      return -gain / rows.count;
    });
    ++update.gradient_steps;
  });
  update.gradient_norm /= update.gradient_steps;
  return update;
}

double improve_critic(Critic& critic, const Batch& batch, const Settings& settings) {
  double total_error = 0;
  critic.learner.for_each_minibatch(
      batch.size(), settings.epochs, settings.minibatch,
      [&](Rows rows) { total_error += critic.fit(batch, rows) * rows.count; });
  return total_error / batch.size() / settings.epochs;
}

}  // namespace

Update ppo(Agent& agent, Batch& batch, const Settings& settings) {
  const double explained = estimate_advantages(agent, batch, settings);

  Update update;
  double value_loss = 0;
  side_by_side([&] { update = improve_policy(agent, batch, settings); },
               [&] { value_loss = improve_critic(agent.value_function(), batch, settings); });
  update.value_loss = value_loss;
  update.explained_variance = explained;
  return update;
}

}  // namespace tapewalk
