#pragma once

// From rewards to the weight on each step.

#include "rl/batch.hpp"

namespace tapewalk {

enum class Returns { total, to_go };
inline const std::vector<std::string> returns_names{"total", "to-go"};

// sums[t] = terms[t] + decay * sums[t + 1], starting afresh at each ending. Of rewards and gamma,
// this is the reward-to-go. `sums` may be `terms` itself.
void discounted_sums(const Tensor& terms, std::span<const Ending> endings, double decay,
                     Tensor& sums);

// Sets batch.returns: for each step, its reward-to-go, or the return of its whole episode.
void compute_returns(Batch& batch, Returns kind, double gamma);

// Sets batch.advantages to batch.returns - batch.baselines.
void subtract_baselines(Batch& batch);

// Generalized advantage estimation, from V(s) in batch.baselines and V(s') in batch.next_values.
// Sets batch.advantages, and batch.returns to the critic's targets.
void compute_gae(Batch& batch, double gamma, double lambda);

// The same advantages for whole episodes, after whose end nothing is expected. Leaves the returns.
void compute_episode_gae(Batch& batch, double gamma, double lambda);

// Multiplies step t of each episode by gamma^t.
void discount_steps(Tensor& weights, std::span<const Ending> endings, double gamma);

// To mean 0 and standard deviation 1. Values that are all equal become 0.
void normalize(std::span<Real> values);

// The fraction of the targets' variance that the predictions account for; 0 if they have none.
double explained_variance(const Tensor& predictions, const Tensor& targets);

}  // namespace tapewalk
