// REINFORCE. The gradient of the expected return is the expectation, over episodes, of
//
//   sum_t (G_t - b_t) grad log pi(a_t | s_t)
//
// where G_t is the return that step t is credited with, and b_t is a baseline.

#include "rl/algorithms.hpp"
#include "rl/returns.hpp"

namespace tapewalk {
namespace {

void compute_baselines(Agent& agent, Batch& batch, const Settings& settings) {
  switch (settings.baseline) {
    case Baseline::none:
      return no_baseline(batch);
    case Baseline::mean:
      return agent.mean_baseline.predict_then_learn(batch);
    case Baseline::leave_one_out:
      return agent.leave_one_out.predict(batch, settings.returns);
    case Baseline::value:
      return agent.value_function().predict(batch);
  }
}

}  // namespace

Update reinforce(Agent& agent, Batch& batch, const Settings& settings) {
  compute_returns(batch, settings.returns, settings.gamma);
  compute_baselines(agent, batch, settings);
  subtract_baselines(batch);
  if (settings.normalize_advantages) normalize(batch.advantages);
  if (settings.discount_steps) discount_steps(batch.advantages, batch.endings, settings.gamma);

  const int episodes = static_cast<int>(batch.finished.size());
  Update update = policy_gradient_step(agent, batch, settings.entropy_bonus, episodes);

  // The critic learns only now: a baseline that had seen these returns would depend on the actions.
  if (settings.baseline == Baseline::value) {
    update.explained_variance = explained_variance(batch.baselines, batch.returns);
    for (int i = 0; i < settings.critic_steps; ++i) {
      update.value_loss +=
          agent.value_function().fit(batch, {0, batch.size()}) / settings.critic_steps;
    }
  }
  return update;
}

// The advantages are constants on the tape, so this loss has the gradient above, negated.
// descend() resets the tape, calls backward on the loss and steps Adam; on_tape makes a constant.
Update policy_gradient_step(Agent& agent, const Batch& batch, double entropy_bonus, int divisor) {
  Update update;
  update.gradient_norm = agent.actor.descend({0, batch.size()}, [&](const auto& on_tape) {
    const Var outputs = agent.policy(on_tape(batch.observations));
    const auto [log_prob, entropy] = agent.policy.score(outputs, on_tape(batch.actions));
    Var gain = sum(log_prob * on_tape(batch.advantages));
    if (entropy_bonus > 0) gain = gain + entropy_bonus * sum(entropy);
    const Var loss = -gain / divisor;

    update.policy_loss += loss.item();
    update.entropy += sum(entropy).item() / batch.size();
    return loss;
  });
  return update;
}

}  // namespace tapewalk
