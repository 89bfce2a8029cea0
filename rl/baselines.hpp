#pragma once

// Baselines that need no network. Each sets batch.baselines, given batch.returns. A baseline adds
// no bias as long as it does not depend on the action that it judges, so neither of these looks at
// the step's own episode.

#include "rl/batch.hpp"
#include "rl/settings.hpp"

namespace tapewalk {

void no_baseline(Batch& batch);

// The mean return per step in earlier batches. From the tenth batch on, each counts for a tenth, so
// that the mean keeps up with an improving policy.
struct MeanBaseline {
  void predict_then_learn(Batch& batch);

  double mean = 0;
  std::int64_t batches = 0;
};

// The mean over the batch's other episodes: of their returns, or for reward-to-go, of theirs at the
// same time step. Where no other episode lasts that long, 0.
class LeaveOneOutBaseline {
 public:
  void predict(Batch& batch, Returns kind);

 private:
  struct Total {
    double sum = 0;
    int episodes = 0;
  };
  std::vector<Total> totals_;  // For each time step.
};

}  // namespace tapewalk
