#pragma once

#include <deque>
#include <functional>

#include "base/metrics.hpp"
#include "nn/noise.hpp"
#include "nn/rows.hpp"

namespace tapewalk {

// Some of the rows that a loss is a mean over, with the tape to compute on. Shard{tape, rows} is a
// whole batch on one tape, with nothing logged.
struct Shard {
  Tape& tape;
  Rows rows;
  Metrics* metrics = nullptr;

  Var of(const Tensor& all) const { return rows.of(all, tape); }  // Its rows of a tensor.

  // The same of a table that puts its own rows on a tape, as a batch's observations do.
  auto of(const auto& table) const -> decltype(table.on(tape, rows)) {
    return table.on(tape, rows);
  }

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
// threads never changes a bit. Threads call your function at the same time, and it must compute
// with ops: a branch in C++ on a shard's numbers sees only that shard.
class Shards {
 public:
  explicit Shards(int rows_per_shard = 512);

  // Up to 16 copies of the gradient are held. Told the parameters, it holds fewer of a large one.
  explicit Shards(const std::vector<NamedParameter>& parameters, int rows_per_shard = 512);

  // What loss_of gives for all the rows on one tape. They are cut up only if the shards' own tapes
  // show that this changes nothing: see RowFlow. A batch norm, ignored labels or a sum thus run
  // whole. The result has a first derivative until the next call.
  template <class Loss>
  Var mean(Tape& tape, Rows rows, const Loss& loss_of) {
    return mean_loss(tape, rows, std::cref(loss_of), true);
  }

  // The mean of loss_of(shard), weighted by the shards' rows, for when you know that to be right.
  template <class Loss>
  Var mean_of_parts(Tape& tape, Rows rows, const Loss& loss_of) {
    return mean_loss(tape, rows, std::cref(loss_of), false);
  }

  // Sets these rows of `results` to what f gives for them all on one tape.
  template <class Function>
  void compute(Rows rows, Tensor& results, const Function& f) {
    compute_rows(rows, results, std::cref(f));
  }

  Metrics logged;  // What the shards of the latest mean() logged.

 private:
  using ShardFunction = std::function<Var(const Shard&)>;

  // The sums over every n-th shard, which one thread takes in order.
  struct alignas(cache_line) PartialSum {
    double loss = 0;
    std::vector<const Parameter*> parameters;  // In the order of their first use.
    std::vector<Tensor> gradients;             // Theirs, and after them some spare memory.
    Metrics metrics;
    std::vector<std::size_t> signatures;  // Of each shard's tape.
    std::vector<const Noise*> drawn;      // By the shard that drew most.

    void add(const Parameter* parameter, int guess, Real weight, std::span<const Real> gradient);
  };

  struct Worker {
    Tape tape;
    ShardFlow flow;
  };

  // Takes in a shard's result, of that kind. False if the rows must not be cut up after all.
  using Use = std::function<bool(PartialSum&, const Shard&, Var result, RowFlow::Kind)>;
  bool in_shards(Rows rows, int most_rows, const ShardFunction& f, const Use& use, bool is_checked);

  Var mean_loss(Tape& tape, Rows rows, const ShardFunction& loss_of, bool is_checked);
  void compute_rows(Rows rows, Tensor& results, const ShardFunction& f);
  Var record_sum(Tape& tape);

  int rows_per_shard_;
  int most_sums_ = 16, sums_in_use_ = 0;
  std::deque<PartialSum> sums_;
  std::deque<Worker> workers_;  // One for each thread.
  std::vector<Var> inputs_;     // The parameters of the latest mean.
  std::int64_t calls_ = 0;
};

}  // namespace tapewalk
