#include "lab/lab.hpp"

#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// J and dJ/dp for a policy that takes action 1 with probability p.
std::vector<double> exact_at(const Tabular& problem, Real probability) {
  Tape tape;
  const Var p = tape.variable(probability);
  const Var value = expected_return(problem, stack({1 - p, p}));
  return {value.item(), tape.backward(value)[p].item()};
}

TEST(Exact, KnownReturnsAndGradients) {
  EXPECT_THAT(exact_at(one_state(), 0.5), are_near({1, 4}));
  EXPECT_THAT(exact_at(short_corridor(), 0.5), are_near({-12, 8}, 1e-4));
  EXPECT_THAT(exact_at(short_corridor(), 2 - std::sqrt(2)), are_near({-11.656854, 0}, 1e-4));
}

TEST(SlowStudy, OneStateHasItsKnownVariances) {
  const auto variance = [](Returns returns) {
    return check_estimator(one_state(), reinforce_estimator(returns, Baseline::none), 3'000'000)
        .variance;
  };
  EXPECT_NEAR(variance(Returns::total), 192, 10);
  EXPECT_NEAR(variance(Returns::to_go), 88, 5);
}

TEST(Study, EverySoundEstimatorFindsTheExactGradient) {
  for (const Tabular& problem : {one_state(), short_corridor()}) {
    Policy policy = uniform_policy(problem);
    std::vector<Estimator> estimators;
    for (const Returns returns : {Returns::total, Returns::to_go}) {
      const ValueFunction values = fit_values(problem, policy, returns, Random(1));
      for (const Baseline baseline :
           {Baseline::none, Baseline::mean, Baseline::leave_one_out, Baseline::value}) {
        estimators.push_back(reinforce_estimator(returns, baseline, values));
      }
      if (returns == Returns::to_go) estimators.push_back(gae_estimator(1, values));
    }
    const Study study = study_estimators(problem, policy, estimators, 20'000, Random(2));
    for (const Measurement& each : study.measurements) {
      EXPECT_NEAR(each.mean[0], study.truth.mean[0], 4 * each.standard_error[0]) << each.name;
      EXPECT_LT(each.standard_error[0], 0.3 * study.truth.mean[0]) << each.name;
      EXPECT_FALSE(each.is_biased) << each.name;
    }
  }
}

TEST(SlowStudy, EachMistakeIsShownUpAndEachFixCleared) {
  for (const Mistake& mistake : classic_mistakes()) {
    const std::vector<Measurement> results = demonstrate(mistake, Random(0)).measurements;
    EXPECT_TRUE(results[0].is_biased || results[0].variance > 10 * results[1].variance)
        << mistake.wrong.name;
    EXPECT_FALSE(results[1].is_biased) << mistake.wrong.name;
  }
}

// In a group of 4, the group's own mean leaves 3/4 of the gradient.
TEST(Study, OnlyLeaveOneOutKeepsGrpoFreeOfBias) {
  using enum GroupAdvantages::Center;
  const Tabular problem = one_state();
  Policy policy = uniform_policy(problem);
  const std::vector<Measurement> found =
      measure_groups(problem, policy,
                     {group_estimator({4, leave_one_out, false}), group_estimator({4, mean, false}),
                      group_estimator({4, mean, true})},
                     4, 60'000, {.mean = {4}, .standard_error = {0}}, Random(0));
  EXPECT_FALSE(found[0].is_biased);
  EXPECT_NEAR(found[1].mean[0], 0.75 * found[0].mean[0], 1e-4);
  EXPECT_TRUE(found[1].is_biased);
  EXPECT_GT(found[2].distance, 2);
}

TEST(Study, TheAngleToTheTruthIsInDegrees) {
  const Estimator backwards{"backwards", [](Batch batch) {
                              compute_returns(batch, Returns::to_go, 1);
                              for (Real& weight : batch.returns) weight = -weight;
                              return batch.returns;
                            }};
  EXPECT_NEAR(check_estimator(one_state(), backwards, 2000).angle, 180, 1e-3);
}

TEST(Study, SummingTheIndexIsWhatItSays) {
  Batch batch;
  batch.rewards = Tensor::ones({3});
  batch.endings = {Ending::none, Ending::none, Ending::terminated};
  EXPECT_THAT(classic_mistakes()[3].wrong.weights(batch), ElementsAre(3, 3, 2));
  EXPECT_THAT(broadcast_weights(batch, 1), ElementsAre(6, 6, 6));
}

TEST(Study, RefusesWeightsOfTheWrongShape) {
  const Estimator wrong{"mine", [](const Batch& batch) { return Tensor::ones({batch.size(), 1}); }};
  EXPECT_THAT(error_of([&] { check_estimator(one_state(), wrong); }),
              HasSubstr("mine gave weights of shape"));
}

TEST(SlowExperiments, TheGradientBandit) {
  for (const auto& [what, ours, known] : gradient_bandit(Random(0)).figures) {
    EXPECT_NEAR(ours, std::stod(known), 3) << what;
  }
}

TEST(SlowExperiments, TheTutorialJobOver400Seeds) {
  const Reproduction result = tutorial_job(Random(0));
  EXPECT_NEAR(result.figures[1].ours, 148, 25);
  EXPECT_NEAR(result.figures[4].ours, 56, 8);
}

TEST(SlowExperiments, ABaselineSpeedsUpTheCorridor) {
  const std::vector<Curve> curves = corridor_with_baseline(Random(0)).curves;
  EXPECT_GT(curves[0].at(100), curves[1].at(100) + 5);
  EXPECT_NEAR(curves[0].at(1000), -11.66, 1.5);
}

TEST(Statistics, MatchSciPy) {
  for (const Json& expected : read_json("scipy.json")) {
    const Sample a = expected.at("a");
    EXPECT_NEAR(interquartile_mean(a), expected.at("iqm"), 1e-12);
    EXPECT_NEAR(quantile(a, 0.3), expected.at("quantile"), 1e-12);
    const Interval interval = bootstrap_interval(a, Random(0));
    EXPECT_THAT((Sample{interval.low, interval.high}), are_near(expected.at("interval"), 0.03));
    const RankTest result = mann_whitney(a, expected.at("b"));
    EXPECT_NEAR(result.probability, expected.at("probability"), 1e-12);
    EXPECT_NEAR(result.p_value, expected.at("p_value"), 0.01);  // SciPy's is the approximation.
  }
}

TEST(Statistics, TiesAndManyComparisons) {
  EXPECT_EQ(mann_whitney({500, 500}, {500, 500}).p_value, 1);
  EXPECT_THAT(holm_adjusted({0.04, 0.01, 0.03}), are_near({0.06, 0.03, 0.06}));
}

}  // namespace
}  // namespace tapewalk
