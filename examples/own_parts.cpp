// A baseline, an optimizer, a distribution of actions and two environments of your own:
//   build/bin/example_own_parts train --baseline quantile --optimizer lion --lr 1e-3
//   build/bin/example_own_parts compare --env Inventory --vary distribution=standard,laplace

#include "apps/command/command_line.hpp"
#include "examples/gridworld.hpp"
#include "examples/inventory.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

// A quantile of the last batch's returns, by default their median.
struct QuantileBaseline : BaselineModel {
  struct Options {
    double quantile = 0.5;
    void visit(Plan& plan) {
      plan.number("quantile", quantile, {0, 1}, "Of the last batch's returns");
      plan.without_critic();
    }
  };
  QuantileBaseline(Job& /*job*/, Options chosen) : options(chosen) {}

  void predict(Batch& batch, Returns /*kind*/) override {
    std::ranges::fill(batch.baselines, value);
  }
  void learn(const Batch& batch, Metrics& metrics) override {
    Tensor sorted = batch.returns;
    std::ranges::sort(sorted);
    value = sorted[static_cast<int>(options.quantile * (batch.size() - 1))];
    metrics.add("baseline", value);
  }
  void visit(Archive& state) override { state("quantile", value); }

  Options options;
  double value = 0;
};

// Steps by the sign of a running mean of the gradient. Its state is in the slots, which are saved.
struct Lion : Optimizer {
  using Optimizer::Optimizer;

  void update(Slot& slot, double scale) override {
    Tensor& weights = slot.parameter->edit();
    for (int i = 0; i < weights.size(); ++i) {
      const double gradient = scale * slot.gradient[i];
      const double blend = 0.9 * slot.first_moment[i] + 0.1 * gradient;
      if (blend != 0) weights[i] -= std::copysign(learning_rate, blend);
      slot.first_moment[i] = 0.99 * slot.first_moment[i] + 0.01 * gradient;
    }
  }
};

// p(a) = e^(-|a - m| / b) / 2b. For each number, the network gives m and then log b, in half
// ranges.
struct Laplace : Distribution {
  explicit Laplace(const ActionSpace& space)
      : Distribution(2 * space.size),
        count(space.size),
        shift(Tensor::zeros({size})),
        scale(Tensor::ones({size})) {
    require(space.is_continuous, "the Laplace distribution is for continuous actions");
    for (int i = 0; i < count; ++i) {
      scale[i] = (space.high[i] - space.low[i]) / 2;
      shift[i] = space.low[i] + scale[i];
      shift[count + i] = std::log(scale[i] / 2);
    }
  }

  Var forward(Var x) const override {
    return x * x.tape().constant(scale) + x.tape().constant(shift);
  }
  ActionScore score(Var outputs, Var actions) const override {
    const Var log_b = slice(outputs, 1, count, size);
    const Var log_width = log_b + std::numbers::ln2;
    const Var distance = abs(actions - slice(outputs, 1, 0, count)) / exp(log_b);
    return {.log_prob = -sum(distance + log_width, 1), .entropy = sum(1 + log_width, 1)};
  }
  void sample(std::span<const Real> outputs, Random& random,
              std::span<Real> action) const override {
    for (int i = 0; i < count; ++i) {
      const double distance = -std::log(1 - random.uniform()) * std::exp(outputs[count + i]);
      action[i] = outputs[i] + (random.below(2) == 0 ? distance : -distance);
    }
  }
  void most_likely(std::span<const Real> outputs, std::span<Real> action) const override {
    std::copy_n(outputs.begin(), count, action.begin());
  }

  int count;
  Tensor shift, scale;
};

int main(int argc, char** argv) {
  return command_line(argc, argv,
                      {.environments = {std::make_shared<examples::Gridworld>(),
                                        std::make_shared<examples::Inventory>()},
                       .baselines = {Baseline::of<QuantileBaseline>("quantile")},
                       .optimizers = {OptimizerKind::of<Lion>("lion")},
                       .distributions = {DistributionKind::of<Laplace>("laplace")}});
}
