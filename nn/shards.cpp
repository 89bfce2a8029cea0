#include "nn/shards.hpp"

#include <atomic>

#include "autograd/backward.hpp"
#include "autograd/custom.hpp"
#include "autograd/kernels/copy_row.hpp"
#include "base/parallel.hpp"

namespace tapewalk {
namespace {

using Kind = RowFlow::Kind;

void add_scaled(Real scale, std::span<const Real> x, std::span<Real> total) {
  kernels::map_arrays([=](Real sum, Real term) { return sum + scale * term; }, total, total.data(),
                      x.data());
}

}  // namespace

void Shard::log(std::string_view name, Var values) const {
  if (metrics == nullptr || values.size() == 0) return;
  Real total = 0;
  kernels::sum(values.values(), {1, values.size(), 1}, {&total, 1});
  metrics->add(name, total / values.size(), rows.count);
}

Shards::Shards(int rows_per_shard) : rows_per_shard_(rows_per_shard) {
  require(rows_per_shard >= 1, "a shard needs at least one row, not {}", rows_per_shard);
}

Shards::Shards(const std::vector<NamedParameter>& parameters, int rows_per_shard)
    : Shards(rows_per_shard) {
  std::int64_t numbers = 1;
  for (const NamedParameter& each : parameters) numbers += each.parameter->value().size();
  most_sums_ = static_cast<int>(std::clamp<std::int64_t>((1 << 25) / numbers, 2, most_sums_));
}

// Shards mostly use their parameters in the same order, so the search starts at `guess`.
void Shards::PartialSum::add(const Parameter* parameter, int guess, Real weight,
                             std::span<const Real> gradient) {
  const bool is_right = guess < std::ssize(parameters) && parameters[guess] == parameter;
  const auto place =
      is_right ? guess : std::ranges::find(parameters, parameter) - parameters.begin();
  if (place == std::ssize(gradients)) gradients.emplace_back();
  if (place == std::ssize(parameters)) {
    parameters.push_back(parameter);
    gradients[place].resize({0});
    gradients[place].resize({gradient.size()});
  }
  add_scaled(weight, gradient, gradients[place]);
}

bool Shards::in_shards(Rows rows, int most_rows, const ShardFunction& f, const Use& use,
                       bool is_checked) {
  const int shards = (rows.count + most_rows - 1) / most_rows;
  if (shards <= 1) return false;
  sums_in_use_ = std::min(shards, most_sums_);
  const int threads = std::min(sums_in_use_, thread_count());
  while (std::ssize(sums_) < sums_in_use_) sums_.emplace_back();
  while (std::ssize(workers_) < threads) workers_.emplace_back();

  const auto start = [&](int i) { return static_cast<int>(std::int64_t{rows.count} * i / shards); };
  std::atomic<bool> can_cut = true;
  const auto run = [&](Worker& worker, PartialSum& sum, int i) {
    ShardFlow& flow = worker.flow;
    flow.first_row = start(i);
    flow.rows = start(i + 1) - start(i);
    flow.drawn.clear();
    flow.needs_whole_batch = false;
    worker.tape.reset();
    const Shard shard{worker.tape, {rows.first + start(i), flow.rows, rows.order}, &sum.metrics};
    const auto work = [&] { return f(shard); };
    const Var result = flow.follow(worker.tape, flow.rows, std::cref(work));
    if (flow.needs_whole_batch || !use(sum, shard, result, flow.find(result).kind)) can_cut = false;
    sum.signatures.push_back(flow.signature());
    if (flow.drawn.size() > sum.drawn.size()) sum.drawn = flow.drawn;
  };
  std::atomic<int> next = 0;
  parallel_for(threads, [&](int thread) {
    for (int first = next++; first < sums_in_use_; first = next++) {
      PartialSum& sum = sums_[first];
      sum.loss = 0;
      sum.parameters.clear();
      sum.metrics.clear();
      sum.signatures.clear();
      sum.drawn.clear();
      for (int i = first; i < shards && can_cut; i += sums_in_use_) run(workers_[thread], sum, i);
    }
  });
  if (!can_cut) return false;

  const PartialSum* drew_most = &sums_[0];
  for (int i = 0; i < sums_in_use_; ++i) {
    for (const std::size_t signature : sums_[i].signatures) {
      if (is_checked && signature != sums_[0].signatures[0]) return false;
    }
    if (sums_[i].drawn.size() > drew_most->drawn.size()) drew_most = &sums_[i];
  }
  for (const Noise* noise : drew_most->drawn) ++noise->draws;
  return true;
}

Var Shards::mean_loss(Tape& tape, Rows rows, const ShardFunction& loss_of, bool is_checked) {
  require(rows.count > 0, "there is no mean over {} rows", rows.count);
  ++calls_;
  logged.clear();
  const auto loss = [&](const Shard& shard) {
    shard.tape.forward_only(false);
    return loss_of(shard);
  };
  const auto use = [&](PartialSum& sum, const Shard& shard, Var result, Kind kind) {
    if (is_checked && kind != Kind::mean && kind != Kind::fixed) return false;
    const Gradients gradients = shard.tape.backward(result);
    const double weight = static_cast<double>(shard.rows.count) / rows.count;
    sum.loss += weight * result.item();
    for (int next = 0; const ParameterTable::Use& each : shard.tape.parameters.all()) {
      const std::optional<Var> gradient = gradients.find(each.node);
      if (gradient && !each.lifetime.is_current()) return false;  // It has ended with the call.
      if (gradient) sum.add(each.parameter, next++, weight, gradient->values());
    }
    return true;
  };
  const bool was_cut =
      in_shards(rows, rows_per_shard_, std::cref(loss), std::cref(use), is_checked);
  return was_cut ? record_sum(tape) : loss_of({tape, rows, &logged});
}

// One op, whose inputs are the parameters and whose rule hands out their gradients.
Var Shards::record_sum(Tape& tape) {
  PartialSum& total = sums_[0];
  logged.add(total.metrics);
  for (int i = 1; i < sums_in_use_; ++i) {
    const PartialSum& sum = sums_[i];
    total.loss += sum.loss;
    logged.add(sum.metrics);
    for (int j = 0; j < std::ssize(sum.parameters); ++j) {
      total.add(sum.parameters[j], j, 1, sum.gradients[j]);
    }
  }
  inputs_.clear();
  for (const Parameter* each : total.parameters) inputs_.push_back(tape.parameter(*each));
  const auto rule = [this, call = calls_](const Backward& back) {
    require(call == calls_, "call backward on the loss from Shards::mean before its next mean");
    return gradient_by_loop(back, [&](std::span<Real> gradient) {
      add_scaled(back.gradient.item(), sums_[0].gradients[back.input], gradient);
    });
  };
  return tape.record(
      "shards", {}, inputs_, [&](std::span<Real> y) { y[0] = total.loss; }, rule);
}

// With no gradients to add up, smaller shards cost nothing and keep more cores busy.
void Shards::compute_rows(Rows rows, Tensor& results, const ShardFunction& f) {
  if (rows.count == 0) return;
  const int width = results.shape().without(0).size();
  const auto predict = [&](const Shard& shard) {
    shard.tape.forward_only();
    return f(shard);
  };
  const auto store = [&](Rows some, Var result) {
    const std::span<const Real> values = result.values();
    require(std::ssize(values) == some.count * width,
            "{} numbers do not make {} rows of a tensor of shape {}", values.size(), some.count,
            results.shape());
    for (int i = 0; i < some.count; ++i) {
      copy_row(values.data() + i * width, results.row(some[i]));
    }
  };
  const auto use = [&](PartialSum& /*sum*/, const Shard& shard, Var result, Kind kind) {
    if (kind == Kind::per_row) store(shard.rows, result);
    return kind == Kind::per_row;
  };
  if (in_shards(rows, std::min(rows_per_shard_, 256), std::cref(predict), std::cref(use), true)) {
    return;
  }
  Tape& tape = (workers_.empty() ? workers_.emplace_back() : workers_[0]).tape;
  tape.reset();
  store(rows, predict({tape, rows}));
}

}  // namespace tapewalk
