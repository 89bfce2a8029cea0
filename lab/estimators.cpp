#include "lab/estimators.hpp"

#include "nn/schedules.hpp"
#include "rl/collector.hpp"
#include "rl/fields.hpp"
#include "rl/returns.hpp"

namespace tapewalk {
namespace {

// A Critic that works on standardized observations and targets, so one recipe suits any problem.
class FittedValues {
 public:
  FittedValues(Batch batch, const Random& random)
      : standardize_(batch.observations.shape()[1]),
        critic_(network_for(batch, random.stream(0)), &standardize_, 0, random.stream(1)) {
    RunningMoments inputs(standardize_.mean.size());
    inputs.add(batch.observations);
    standardize_.follow(inputs);
    targets_.add(batch.returns);
    for (Real& target : batch.returns) target = (target - targets_.means[0]) * targets_.scale(0);

    const int epochs = std::max(1, 500'000 / batch.size());
    double rows_seen = 0;
    critic_.learner.for_each_minibatch(batch.size(), epochs, 256, [&](Rows rows) {
      critic_.learner.adam.learning_rate = 1e-2 * linear_decay(rows_seen, epochs * batch.size());
      critic_.fit(batch, rows);
      rows_seen += rows.count;
    });
  }

  void predict(Batch& batch) {
    critic_.predict(batch);
    for (Real& value : batch.baselines) value = value / targets_.scale(0) + targets_.means[0];
  }

 private:
  static std::shared_ptr<Module> network_for(const Batch& batch, Random random) {
    const int inputs = batch.observations.shape()[1];
    return std::make_shared<Sequential>(mlp({inputs, 32, 1}, Activation::tanh, random));
  }

  Standardize standardize_;
  Critic critic_;
  RunningMoments targets_{1};
};

}  // namespace

ValueFunction fit_values(const Environment& environment, const Policy& policy, Returns kind,
                         const Random& random) {
  Batch batch;
  Collector(environment, 1, random.stream(0)).collect_episodes(policy, {.steps = 50'000}, batch);
  compute_returns(batch, kind, 1);
  const auto values = std::make_shared<FittedValues>(std::move(batch), random.stream(1));
  return [values](Batch& rows) { values->predict(rows); };
}

Estimator reinforce_estimator(Returns returns, Baseline baseline, const ValueFunction& values) {
  require(baseline != Baseline::value || values,
          "the value baseline needs the result of fit_values");
  const Settings named{.returns = returns, .baseline = baseline};
  return {fmt::format("{}, {}", field("returns").get(named), field("baseline").get(named)),
          [=, earlier = MeanBaseline()](Batch batch) mutable {
            compute_returns(batch, returns, 1);
            if (baseline == Baseline::none) no_baseline(batch);
            if (baseline == Baseline::mean) earlier.predict_then_learn(batch);
            if (baseline == Baseline::leave_one_out) LeaveOneOutBaseline().predict(batch, returns);
            if (baseline == Baseline::value) values(batch);
            subtract_baselines(batch);
            return std::move(batch.advantages);
          }};
}

// The return being estimated stops at the time limit, so nothing is bootstrapped past it.
Estimator gae_estimator(double lambda, const ValueFunction& values) {
  return {fmt::format("GAE, lambda {}", lambda), [=](Batch batch) {
            values(batch);
            batch.next_values = Tensor::zeros({batch.size()});
            for (int t = 0; t < batch.size(); ++t) {
              if (batch.endings[t] == Ending::none) batch.next_values[t] = batch.baselines[t + 1];
            }
            compute_gae(batch, 1, lambda);
            return std::move(batch.advantages);
          }};
}

}  // namespace tapewalk
