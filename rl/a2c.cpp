// Advantage actor-critic: REINFORCE in which the critic is more than a baseline. It also stands in
// for the rewards that have not been seen yet, which trades variance for bias.

#include "base/parallel.hpp"
#include "rl/algorithms.hpp"
#include "rl/returns.hpp"

namespace tapewalk {

double estimate_advantages(Agent& agent, Batch& batch, const Settings& settings) {
  Critic& critic = agent.value_function();
  critic.predict(batch);
  critic.predict_next(batch);
  compute_gae(batch, settings.gamma, settings.lambda);
  if (settings.normalize_advantages) normalize(batch.advantages);
  return explained_variance(batch.baselines, batch.returns);
}

Update a2c(Agent& agent, Batch& batch, const Settings& settings) {
  const double explained = estimate_advantages(agent, batch, settings);

  Update update;
  double value_loss = 0;
  side_by_side(
      [&] { update = policy_gradient_step(agent, batch, settings.entropy_bonus, batch.size()); },
      [&] {
        value_loss = agent.value_function().fit(batch, {0, batch.size()});
      });
  update.value_loss = value_loss;
  update.explained_variance = explained;
  return update;
}

}  // namespace tapewalk
