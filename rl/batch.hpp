#pragma once

#include "rl/observations.hpp"
#include "rl/rollout_start.hpp"

namespace tapewalk {

struct Episode {
  std::int64_t step;  // How many steps the run had taken when it ended.
  double total_reward;
  std::int64_t length;
  std::vector<double> metrics{};  // The environment's own, such as a success.
  Info info{};  // More of them, as pairs of a name and a number, if not named beforehand.
};

// Experience to learn from, a row for each step. Rows follow each other in time up to one whose
// ending is not `none`; the last row is always such a one. The other Endings are `terminated` (the
// task is over), `truncated` (time ran out) and `paused` (the batch is full).
struct Batch {
  int size() const { return rewards.size(); }

  // Keeps the rows that it has. `output_size` is the policy's, if not the number of actions.
  // An EnvironmentSpec tells the size of an observation, and which actions there are.
  void resize(int rows, const EnvironmentSpec& environment, int output_size = 0);

  // What happened.
  Observations observations;  // A Tensor [rows, observation_size], unless they are images.
  Tensor masks;               // [rows, n], with 0 for an illegal action; [rows, 0] without a mask.
  Tensor outputs;             // [rows, n]: the policy's logits or means when it acted,
  Tensor shared;              // and its log_std, if actions are drawn from a Gaussian.
  Tensor actions;             // [rows] for one choice, or else [rows, numbers]. Not clipped.
  Tensor rewards;             // [rows]
  Observations next_observations;  // What followed, and never the start of the next episode.
  Tensor next_masks;
  std::vector<Ending> endings;
  std::vector<Episode> finished;  // The episodes that ended in this batch.
  RolloutStart start;             // Only a network with memory needs it.

  // What an algorithm makes of it, each [rows].
  Tensor returns;      // The return that a step is credited with, measured or partly predicted.
  Tensor baselines;    // What was expected of it: V(s), for a critic that learns values.
  Tensor next_values;  // V(s')
  Tensor advantages;   // The weight on the step.
  Tensor log_probs;    // Of its action, under the policy that acted.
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
