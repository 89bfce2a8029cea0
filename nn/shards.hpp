#pragma once

#include <deque>
#include <functional>

#include "base/metrics.hpp"
#include "nn/rows.hpp"

namespace tapewalk {

// Some of the rows that a loss is a mean over, with the tape to compute on.
struct Shard {
  Tape& tape;
  Rows rows;
  Metrics& metrics;

  Var of(const Tensor& all) const { return rows.of(all, tape); }  // Its rows of a tensor.

  // Adds to the mean of these values over all shards, which Shards::logged then has.
  void log(std::string_view name, Var values) const;
};

// The gradient of a mean is the mean of the gradients, so many rows can be taken a shard at a time:
// on all cores, and with a tape small enough to stay in the processor's cache.
//
//   const Var loss = shards.mean(tape, rows, [&](const Shard& shard) {
//     return mse_loss(network(shard.of(inputs)), shard.of(targets));
//   });
//   optimizer.step(tape.backward(loss));
//
// How the rows are cut, and the order of the sums, depend on the job alone, so the number of
// threads never changes a bit.
class Shards {
 public:
  explicit Shards(const std::vector<NamedParameter>& parameters, int rows_per_shard = 512);

  // The mean over `rows` of a loss whose mean over one shard is loss_of(shard). Threads call that
  // at the same time. The result has a first derivative, with respect to the parameters, until the
  // next call.
  template <class Loss>
  Var mean(Tape& tape, Rows rows, const Loss& loss_of) {
    return mean_loss(tape, rows, std::cref(loss_of));
  }

  // Sets these rows of `results` to what f(shard) gives for them.
  template <class Function>
  void compute(Rows rows, Tensor& results, const Function& f) {
    compute_rows(rows, results, std::cref(f));
  }

  Metrics logged;  // What the shards of the latest mean() logged.

 private:
  using ShardFunction = std::function<Var(const Shard&)>;

  // Every n-th shard. One thread takes them in order, and sums their gradients here.
  struct alignas(cache_line) Lane {
    double loss = 0;
    std::vector<Tensor> gradients;  // Empty for a parameter that the loss does not use.
    Metrics metrics;
  };

  Var mean_loss(Tape& tape, Rows rows, const ShardFunction& loss_of);
  void compute_rows(Rows rows, Tensor& results, const ShardFunction& f);
  Var record_sum(Tape& tape, int lanes);

  // Calls work(lane, shard) for every shard, and returns how many lanes that took.
  template <class Work>
  int for_each_shard(Rows rows, int most_rows, const Work& work);

  std::vector<NamedParameter> parameters_;
  int rows_per_shard_;
  int max_lanes_;
  std::deque<Lane> lanes_;
  std::deque<Tape> tapes_;  // One for each thread.
  std::vector<Var> inputs_;
  std::vector<int> used_;  // For each of inputs_, its place in parameters_.
  std::int64_t calls_ = 0;
};

}  // namespace tapewalk
