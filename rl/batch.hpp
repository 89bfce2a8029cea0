#pragma once

#include <vector>

#include "autograd/tensor.hpp"
#include "envs/simulation.hpp"

namespace tapewalk {

struct Episode {
  std::int64_t step;  // How many steps the run had taken when it ended.
  double total_reward;
  std::int64_t length;
};

// Experience to learn from, a row for each step. Rows follow each other in time up to one whose
// ending is not `none`; the last row is always such a one.
struct Batch {
  int size() const { return rewards.size(); }
  void resize(int rows, const EnvironmentSpec& environment);

  // What happened.
  Tensor observations;       // [rows, observation_size]
  Tensor outputs;            // [rows, n]: the policy's logits or means when it acted.
  Tensor actions;            // [rows] for choices; [rows, n] for numbers, as drawn and not clipped.
  Tensor rewards;            // [rows]
  Tensor next_observations;  // What followed, and never the start of the next episode.
  std::vector<Ending> endings;
  std::vector<Episode> finished;  // The episodes that ended in this batch.

  // What an algorithm makes of it, each [rows]. They live here so that their memory is reused.
  Tensor returns, baselines, advantages, next_values, log_probs;
};

// Calls visit(first, end) for each run of rows: an episode, or the part of one in this batch.
template <class Visit>
void for_each_episode(std::span<const Ending> endings, const Visit& visit) {
  for (int first = 0, t = 0; t < std::ssize(endings); ++t) {
    if (endings[t] == Ending::none) continue;
    visit(first, t + 1);
    first = t + 1;
  }
}

}  // namespace tapewalk
