#pragma once

// Learning with memory. What a network gives for a step then depends on the steps before, so a
// batch is taken by whole sequences: the rows of one episode, as far as they are in the batch.

#include "nn/memory.hpp"
#include "nn/shards.hpp"
#include "rl/batch.hpp"

namespace tapewalk {

// Some whole sequences of a batch, packed as BatchSizes describes.
struct Sequences {
  // One that began in an earlier rollout goes on from its copy's row of `carried` [copies, size].
  Sequences(const Batch& batch, Rows rows, const Tensor& carried, int state_size);

  std::vector<int> order;      // The batch's rows, packed.
  std::vector<int> sizes;      // How many of them each step has.
  Tensor places;               // For each of `rows`, where it is in `order`.
  std::vector<int> last_rows;  // Of each sequence.
  Tensor states;               // [sequences, state_size]: at first, that before its first row.
};

// f(shard), where f runs a network with memory. The gradient flows back through time as far as each
// sequence's first row.
Var through_time(const Shard& shard, const Batch& batch, const Tensor& carried, int state_size,
                 const std::function<Var(const Shard&)>& f);

// One pass over a batch in a new order, in minibatches of about `size` rows. With memory, each is
// made of whole sequences.
class BatchOrder : public Minibatches {
 public:
  explicit BatchOrder(bool has_memory) : has_memory_(has_memory) {}

  using Minibatches::operator();
  std::span<const Rows> operator()(const Batch& batch, int size, Random& random);

 private:
  bool has_memory_;
  std::vector<int> rows_;
  std::vector<Rows> parts_;
};

// How many rows of such a network make a shard. A sequence cannot be cut, and a tape of large
// images should stay small.
inline int rows_per_shard(int observation_size, int state_size) {
  return state_size > 0 ? Shape::max_size : std::clamp((1 << 22) / observation_size, 16, 512);
}

}  // namespace tapewalk
