#pragma once

#include <deque>

#include "base/parallel.hpp"
#include "nn/adam.hpp"
#include "nn/module.hpp"
#include "rl/rows.hpp"

namespace tapewalk {

// Trains one network. It has its own tape, optimizer and random stream, so two can run at once.
class alignas(cache_line) Learner {
 public:
  // A max_gradient_norm of 0 means no clipping.
  Learner(Module& network, double max_gradient_norm, Random stream);

  // One step of Adam on a loss that is a sum over rows; returns the gradient's norm. The gradient
  // of a sum is the sum of the gradients, so many rows can be taken a shard at a time:
  // loss(on_tape) is called for each, and on_tape(tensor) puts that shard's rows of a tensor on the
  // tape.
  template <class Loss>
  double descend(Rows rows, const Loss& loss) {
    for (int i = 0;; ++i) {
      tape_.reset();
      const auto on_tape = [&](const Tensor& all) { return rows.shard(i).of(all, tape_); };
      const Gradients gradients = tape_.backward(loss(on_tape));
      if (i + 1 >= rows.shards()) return adam.step(gradients, max_norm_);
      adam.accumulate(gradients);
    }
  }

  // Sets results[row] for these rows to what f(on_tape) gives, with no gradient. Shards run on
  // several threads.
  template <class Function>
  void compute(Rows rows, Tensor& results, const Function& f) {
    const int threads = std::min(thread_count(), rows.shards());
    while (std::ssize(tapes_) < threads) tapes_.emplace_back();
    parallel_for(threads, [&](int thread) {
      for (int i = thread; i < rows.shards(); i += threads) {
        tapes_[thread].reset();
        const Rows shard = rows.shard(i);
        const auto values =
            f([&](const Tensor& all) { return shard.of(all, tapes_[thread]); }).values();
        for (int j = 0; j < shard.count; ++j) results[shard[j]] = values[j];
      }
    });
  }

  // Calls visit(rows) for each minibatch of `epochs` passes over a batch, each in a new order.
  template <class Visit>
  void for_each_minibatch(int batch_size, int epochs, int minibatch, const Visit& visit) {
    for (int epoch = 0; epoch < epochs; ++epoch) {
      shuffle(batch_size);
      for (int first = 0; first < batch_size; first += minibatch) {
        visit(Rows{first, std::min(minibatch, batch_size - first), order_.data()});
      }
    }
  }

  Adam adam;
  Random random;

 private:
  void shuffle(int count);

  Tape tape_;               // For descend().
  std::deque<Tape> tapes_;  // For compute(), one a thread.
  double max_norm_;
  std::vector<int> order_;
};

}  // namespace tapewalk
