#include "lab/estimators.hpp"

#include "base/moments.hpp"
#include "rl/baselines.hpp"
#include "rl/collector.hpp"
#include "rl/training/job.hpp"

namespace tapewalk {
namespace {

// A job for a baseline to be made from, where nothing else is trained.
std::shared_ptr<Job> job_for(const Batch& batch) {
  const EnvironmentSpec spec{"any", 1, batch.observations.shape()[1], ActionSpace::discrete(2), 1};
  return std::make_shared<Job>(spec,
                               Settings{.algo = Algorithm::a2c, .normalize_observations = true});
}

Sequential standardizing_network(const Tensor& observations, Random random) {
  const int columns = observations.shape()[1];
  RunningMoments seen(columns);
  seen.add(observations);
  Standardize standardize(columns);
  for (int i = 0; i < columns; ++i) {
    standardize.mean[i] = seen.means[i];
    standardize.scale[i] = seen.scale(i);
  }
  return Sequential(standardize, mlp({columns, 32, 1}, Activation::tanh, random));
}

struct FrozenBaseline : BaselineModel {
  explicit FrozenBaseline(ValueFunction fitted) : values(std::move(fitted)) {}
  void predict(Batch& batch, Returns /*kind*/) override { values(batch); }
  ValueFunction values;
};

}  // namespace

// The critic works on standardized observations and targets, so one recipe suits any problem.
ValueFunction fit_values(const Environment& environment, const Policy& policy, Returns kind,
                         const Random& random) {
  const Quota quota{.steps = 50'000};
  Batch batch;
  Collector(environment, copies_for(quota, environment.spec()), random.stream(0))
      .collect_episodes(policy, quota, batch);
  compute_returns(batch, kind, 1);
  const Moments targets = moments_of(batch.returns);
  normalize(batch.returns);

  const auto critic =
      std::make_shared<Critic>(standardizing_network(batch.observations, random.stream(1)), 0, 1);
  const int epochs = std::max(2, 500'000 / batch.size());
  Metrics unused;
  for (int epoch = 0; epoch < epochs; ++epoch) {
    critic->optimizer->learning_rate = 1e-2 * std::pow(1 - 1.0 * epoch / epochs, 2);
    critic->fit(batch, unused, 1, 256);
  }
  return [=](Batch& rows) {
    critic->predict(rows);
    for (Real& value : rows.baselines) value = targets.mean + targets.standard_deviation() * value;
  };
}

// A baseline may learn from each batch, so every copy of the estimator makes its own.
Estimator reinforce_estimator(Returns returns, Baseline baseline, const ValueFunction& values) {
  require(baseline != Baseline::value || values,
          "the value baseline needs the result of fit_values");
  std::shared_ptr<BaselineModel> frozen;
  if (baseline == Baseline::value) frozen = std::make_shared<FrozenBaseline>(values);
  return {fmt::format("{}, {}", returns_names[static_cast<int>(returns)], baseline.name),
          [=, job = std::shared_ptr<Job>(), model = frozen](Batch batch) mutable {
            if (!model) {
              job = job_for(batch);
              Plan plan(job->settings);
              model = baseline.declare(plan)(*job);
            }
            Metrics unused;
            compute_returns(batch, returns, 1);
            model->subtract(batch, returns);
            model->learn(batch, unused);
            return std::move(batch.advantages);
          }};
}

// The return being estimated stops at the time limit, so nothing is bootstrapped past it.
Estimator gae_estimator(double lambda, const ValueFunction& values) {
  return {fmt::format("GAE, lambda {}", lambda), [=](Batch batch) {
            values(batch);
            compute_episode_gae(batch, 1, lambda);
            return std::move(batch.advantages);
          }};
}

Estimator group_estimator(const GroupAdvantages& variant) {
  return {variant.to_string(), [groups = variant](Batch batch) mutable {
            groups.compute(batch, 1);
            return std::move(batch.advantages);
          }};
}

}  // namespace tapewalk
