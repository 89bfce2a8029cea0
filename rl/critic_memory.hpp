#pragma once

#include "rl/sequences.hpp"

namespace tapewalk {

// The state of a critic that remembers. A critic does not run while a batch is played, so it reads
// each batch afterwards, and carries its own state for each copy from one rollout to the next.
struct CriticMemory {
  // Sets batch.baselines to V(s), and batch.next_values to V(s') at each sequence's last row.
  // value(observations) runs the network.
  void predict(Batch& batch, Tape& tape, const std::function<Var(Var)>& value);

  // values(shard), by whole sequences of a batch that has been predicted.
  Var unroll(const Shard& shard, const Batch& batch,
             const std::function<Var(const Shard&)>& values) const;

  int size;                  // Of a state.
  Tensor before{}, after{};  // [copies, size], at the two ends of the latest rollout,
  std::int64_t step = -1;    // which began at this step.
};

}  // namespace tapewalk
