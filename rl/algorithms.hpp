#pragma once

// Each algorithm makes one update from one batch, and is the one before it plus one idea.

#include "rl/agent.hpp"

namespace tapewalk {

// What an update reports: means over its steps or minibatches, and 0 for what it does not have.
struct Update {
  double policy_loss = 0;
  double entropy = 0;
  double gradient_norm = 0;  // The policy's, before clipping.
  double value_loss = 0;
  double explained_variance = 0;
  double kl = 0;             // How far PPO moved the policy from the one that acted.
  double clip_fraction = 0;  // The share of its ratios that were outside the clip.
  int gradient_steps = 1;
};

// Makes each action likelier in proportion to the return that followed it. Needs whole episodes.
Update reinforce(Agent& agent, Batch& batch, const Settings& settings);

// Lets a critic predict the rest of the return, so that episodes need not finish first.
Update a2c(Agent& agent, Batch& batch, const Settings& settings);

// Learns from each batch several times, but gains nothing by moving far from the policy that acted.
Update ppo(Agent& agent, Batch& batch, const Settings& settings);

// The step that REINFORCE and A2C share, on the loss
//   -sum_t (log pi(a_t | s_t) advantage_t + entropy_bonus H_t) / divisor
Update policy_gradient_step(Agent& agent, const Batch& batch, double entropy_bonus, int divisor);

// The start that A2C and PPO share: advantages and the critic's targets, by GAE. Returns the
// critic's explained variance.
double estimate_advantages(Agent& agent, Batch& batch, const Settings& settings);

}  // namespace tapewalk
