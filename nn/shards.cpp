#include "nn/shards.hpp"

#include <atomic>

#include "autograd/backward.hpp"
#include "autograd/custom.hpp"
#include "base/parallel.hpp"

namespace tapewalk {
namespace {

void add_scaled(Real scale, std::span<const Real> x, std::span<Real> total) {
  kernels::map([=](Real sum, Real term) { return sum + scale * term; }, total.first(x.size()), x,
               total.first(x.size()));
}

}  // namespace

void Shard::log(std::string_view name, Var values) const {
  if (values.size() > 0) metrics.add(name, sum(values).item() / values.size(), rows.count);
}

// Each lane holds a whole gradient, so a large network gets fewer of them.
Shards::Shards(const std::vector<NamedParameter>& parameters, int rows_per_shard)
    : parameters_(parameters), rows_per_shard_(rows_per_shard) {
  require(rows_per_shard >= 1, "a shard needs at least one row, not {}", rows_per_shard);
  std::int64_t numbers = 1;
  for (const NamedParameter& each : parameters) numbers += each.parameter->value().size();
  max_lanes_ = static_cast<int>(std::clamp<std::int64_t>((1 << 25) / numbers, 2, 16));
}

template <class Work>
int Shards::for_each_shard(Rows rows, int most_rows, const Work& work) {
  const int shards = (rows.count + most_rows - 1) / most_rows;
  const int lanes = std::min(shards, max_lanes_);
  const int threads = lanes <= 1 ? lanes : std::min(lanes, thread_count());
  while (std::ssize(lanes_) < lanes) lanes_.emplace_back().gradients.resize(parameters_.size());
  while (std::ssize(tapes_) < threads) tapes_.emplace_back();

  const auto start = [&](int i) { return static_cast<int>(std::int64_t{rows.count} * i / shards); };
  std::atomic<int> next = 0;
  parallel_for(threads, [&](int thread) {
    for (int lane = next++; lane < lanes; lane = next++) {
      for (int i = lane; i < shards; i += lanes) {
        tapes_[thread].reset();
        tapes_[thread].shard = {calls_, i};
        const Rows part{rows.first + start(i), start(i + 1) - start(i), rows.order};
        work(lanes_[lane], Shard{tapes_[thread], part, lanes_[lane].metrics});
      }
    }
  });
  return lanes;
}

Var Shards::mean_loss(Tape& tape, Rows rows, const ShardFunction& loss_of) {
  require(rows.count > 0, "there is no mean over {} rows", rows.count);
  ++calls_;
  logged.clear();
  if (rows.count <= rows_per_shard_) return loss_of({tape, rows, logged});

  for (Lane& lane : lanes_) {
    lane.loss = 0;
    lane.metrics.clear();
    for (Tensor& gradient : lane.gradients) gradient.resize({0});
  }
  const int lanes = for_each_shard(rows, rows_per_shard_, [&](Lane& lane, const Shard& shard) {
    const double weight = static_cast<double>(shard.rows.count) / rows.count;
    shard.tape.forward_only(false);
    const Var loss = loss_of(shard);
    const Gradients gradients = shard.tape.backward(loss);
    lane.loss += weight * loss.item();
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (const std::optional<Var> gradient = gradients.find(*parameters_[i].parameter)) {
        lane.gradients[i].resize(gradient->shape());  // As zeros, the first time.
        add_scaled(weight, gradient->values(), lane.gradients[i]);
      }
    }
  });
  return record_sum(tape, lanes);
}

// One op, whose inputs are the parameters and whose rule adds up what the lanes hold.
Var Shards::record_sum(Tape& tape, int lanes) {
  double loss = 0;
  for (int i = 0; i < lanes; ++i) {
    loss += lanes_[i].loss;
    logged.add(lanes_[i].metrics);
  }
  inputs_.clear();
  used_.clear();
  for (int i = 0; i < std::ssize(parameters_); ++i) {
    const auto uses_it = [&](const Lane& lane) { return lane.gradients[i].size() > 0; };
    if (std::none_of(lanes_.begin(), lanes_.end(), uses_it)) continue;
    inputs_.push_back(tape.parameter(*parameters_[i].parameter));
    used_.push_back(i);
  }
  const auto rule = [this, call = calls_](const Backward& back) {
    require(call == calls_, "call backward on the loss from Shards::mean before its next mean");
    return gradient_by_loop(back, [&](std::span<Real> gradient) {
      for (const Lane& lane : lanes_) {
        add_scaled(back.gradient.item(), lane.gradients[used_[back.input]], gradient);
      }
    });
  };
  return tape.record(
      "shards", {}, inputs_, [&](std::span<Real> y) { y[0] = loss; }, rule);
}

// With no gradients to add up, smaller shards cost nothing and keep more cores busy.
void Shards::compute_rows(Rows rows, Tensor& results, const ShardFunction& f) {
  const int width = results.shape().without(0).size();
  for_each_shard(rows, std::min(rows_per_shard_, 256), [&](Lane& /*lane*/, const Shard& shard) {
    shard.tape.forward_only();
    const std::span<const Real> values = f(shard).values();
    require(std::ssize(values) == shard.rows.count * width,
            "{} numbers do not make {} rows of a tensor of shape {}", values.size(),
            shard.rows.count, results.shape());
    for (int j = 0; j < width; ++j) {
      for (int i = 0; i < shard.rows.count; ++i) {
        results[shard.rows[i] * width + j] = values[i * width + j];
      }
    }
  });
}

}  // namespace tapewalk
