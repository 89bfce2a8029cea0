#pragma once

#include "rl/policy.hpp"

namespace tapewalk {

// Plays whole episodes, one after another. A Collector does the same in many copies at once.
Batch play(const Policy& policy, const Environment& environment, int episodes, Random& random);

// Takes steps in one running copy of an environment, and writes each into a row of a batch.
struct Player {
  explicit Player(Simulation& copy);

  void observe();  // At the start of an episode. After a step, it has observed already.

  // The two halves of a step. `outputs` are the policy's for the present observation.
  void act(const Policy& policy, std::span<const Real> outputs, Acting acting);
  void see_outcome();

  Episode episode() const;  // The one that has just ended.

  Simulation* simulation;
  Observation observation;  // Of the present state, as one row,
  Tensor mask;              // as this is.
  Batch* batch = nullptr;   // The next step goes in this batch,
  int row = 0;              // and in this row.
};

}  // namespace tapewalk
