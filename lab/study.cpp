#include "lab/study.hpp"

#include <cmath>
#include <numbers>

#include "base/moments.hpp"
#include "lab/exact.hpp"
#include "rl/collector.hpp"
#include "rl/natural_gradient.hpp"

namespace tapewalk {
namespace {

// From the moments of each entry of the batches' estimates, weighed by their episodes.
Measurement measurement_of(const std::string& name, const std::vector<Moments>& entries,
                           int batches) {
  Measurement measurement{name};
  for (const Moments& entry : entries) {
    const double variance = entry.variance * entry.count / (batches - 1);
    measurement.mean.push_back(entry.mean);
    measurement.variance += variance;
    measurement.standard_error.push_back(std::sqrt(variance / entry.count));
  }
  return measurement;
}

std::vector<Measurement> measure(const Environment& environment, Policy& policy,
                                 std::vector<Estimator> estimators, int episodes,
                                 const Random& random, int group = 1) {
  const std::vector<NamedParameter> parameters = policy.parameters();
  const int batch_episodes = group > 1 ? group : std::clamp(episodes / 100, 2, 10);
  std::vector<std::vector<Moments>> entries(estimators.size());
  int batches = 0;
  Collector collector(environment, copies_for({.episodes = batch_episodes}, environment.spec()),
                      random);
  Batch batch;
  Tape tape;
  for (int left = episodes; left >= group; left -= batch_episodes, ++batches) {
    const int count = std::min(left, batch_episodes);
    collector.collect_episodes(policy, {.episodes = count, .group = group}, batch);
    tape.reset();
    const Var log_prob = policy.score({tape, {0, batch.size()}}, batch).log_prob;
    for (std::size_t i = 0; i < estimators.size(); ++i) {
      const Tensor weights = estimators[i].weights(batch);
      require(weights.shape() == Shape{batch.size()}, "{} gave weights of shape {} for {} steps",
              estimators[i].name, weights.shape(), batch.size());
      const Var objective = sum(log_prob * tape.constant(weights)) / count;
      require(std::isfinite(objective.item()), "{} gave a weight that is not finite",
              estimators[i].name);
      const Direction estimate = direction_of(tape.backward(objective), parameters);
      entries[i].resize(estimate.size());
      for (std::size_t j = 0; j < estimate.size(); ++j) entries[i][j].add(estimate[j], count);
    }
  }
  std::vector<Measurement> results(estimators.size());
  for (std::size_t i = 0; i < estimators.size(); ++i) {
    results[i] = measurement_of(estimators[i].name, entries[i], batches);
  }
  return results;
}

void judge(Measurement& measured, const Measurement& truth) {
  double worst = 0;  // In standard errors.
  for (std::size_t i = 0; i < truth.mean.size(); ++i) {
    const double gap = measured.mean[i] - truth.mean[i];
    const double rounding = 1e-4 * std::abs(truth.mean[i]) + 1e-6;
    measured.distance = std::hypot(measured.distance, gap);
    worst = std::max(worst, std::abs(gap) / std::hypot(measured.standard_error[i],
                                                       truth.standard_error[i], rounding));
  }
  measured.angle = angle_between(measured.mean, truth.mean);
  measured.is_biased = truth.mean.size() * std::erfc(worst / std::numbers::sqrt2) < 1e-4;
}

}  // namespace

Study study_estimators(const Environment& environment, Policy& policy,
                       const std::vector<Estimator>& estimators, int episodes,
                       const Random& random) {
  require(episodes >= 10 && episodes <= 100'000'000,
          "a study needs from 10 to 100,000,000 episodes");
  const auto* tabular = dynamic_cast<const Tabular*>(&environment);
  Study study{tabular != nullptr,
              {"exact"},
              measure(environment, policy, estimators, episodes, random.stream(0))};
  if (study.is_exact) {
    Tape tape;
    const Direction exact =
        direction_of(tape.backward(expected_return(*tabular, policy, tape)), policy.parameters());
    study.truth.mean.assign(std::begin(exact), std::end(exact));
    study.truth.standard_error.resize(study.truth.mean.size());
  } else {
    const Estimator steady = reinforce_estimator(Returns::to_go, Baseline::leave_one_out);
    study.truth = measure(environment, policy, {steady}, 10 * episodes, random.stream(1))[0];
  }
  for (Measurement& measurement : study.measurements) judge(measurement, study.truth);
  return study;
}

std::vector<Measurement> measure_groups(const Environment& environment, Policy& policy,
                                        const std::vector<Estimator>& estimators, int group_size,
                                        int episodes, const Measurement& truth,
                                        const Random& random) {
  require(episodes >= 2 * group_size, "a spread needs two groups, of {} episodes", group_size);
  std::vector<Measurement> results =
      measure(environment, policy, estimators, episodes, random, group_size);
  for (Measurement& measurement : results) judge(measurement, truth);
  return results;
}

Measurement check_estimator(const Environment& environment, const Estimator& estimator,
                            int episodes, const Random& random) {
  Policy policy = uniform_policy(environment);
  return study_estimators(environment, policy, {estimator}, episodes, random).measurements[0];
}

}  // namespace tapewalk
