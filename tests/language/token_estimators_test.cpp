#include "lab/token_estimators.hpp"

#include <cmath>

#include "tests/support.hpp"

namespace tapewalk {
namespace {

using Center = GroupAdvantages::Center;

TEST(TokenEstimators, LeaveOneOutHasNoBiasAndTheMeanShortensTheGradient) {
  EXPECT_THAT(true_token_gradient(), are_near({0.0475 / 3, 0.25 / 3, 0.09 / 3, 0, 0}, 1e-12));
  for (const int size : {2, 5}) {
    const TokenEstimate none = estimate_on_tokens({size, Center::none, false, false});
    const TokenEstimate mean = estimate_on_tokens({size, Center::mean, false, false});
    const TokenEstimate others = estimate_on_tokens({size, Center::leave_one_out, false, false});
    EXPECT_LT(none.bias, 1e-5);
    EXPECT_LT(others.bias, 1e-5);
    EXPECT_NEAR(mean.bias, 1.0 / size, 1e-5);
    EXPECT_NEAR(mean.angle, 0, 1e-3);
    EXPECT_LT(others.variance, none.variance);
  }
}

// In a group of n with k right, each right reply gets (1 - k/n) / s, each wrong one -(k/n) / s, and
// their scores differ by 1. So the gradient is (k/n)(1 - k/n) / s, with s^2 = k (n - k) / n (n -
// 1).
TEST(TokenEstimators, DividingByTheStandardDeviationReweightsPromptsAsTheFormulaSays) {
  const int n = 4;
  const std::array ways{1, 4, 6, 4, 1};
  const TokenEstimate found = estimate_on_tokens({n, Center::mean, true, false});
  Sample weights;
  for (int prompt = 0; prompt < 3; ++prompt) {
    const double p = TokenEstimate::chances.at(prompt);
    double expected = 0;
    for (int k = 1; k < n; ++k) {
      const double s = std::sqrt(1.0 * k * (n - k) / n / (n - 1));
      expected += ways.at(k) * std::pow(p, k) * std::pow(1 - p, n - k) * k * (n - k) / n / n / s;
    }
    EXPECT_NEAR(found.mean[prompt], expected / 3, 1e-6);
    weights.push_back(found.mean[prompt] / true_token_gradient()[prompt]);
  }
  EXPECT_GT(weights[TokenEstimate::easy], weights[TokenEstimate::medium]);
  EXPECT_GT(weights[TokenEstimate::hard], weights[TokenEstimate::medium]);
}

TEST(TokenEstimators, DividingByLengthFavoursLongWrongAnswersAndShortRightOnes) {
  const TokenEstimate found = estimate_on_tokens({4, Center::leave_one_out, false, true});
  EXPECT_GT(found.mean[TokenEstimate::go_on_if_wrong], 1e-3);
  EXPECT_LT(found.mean[TokenEstimate::go_on_if_right], -1e-3);
}

// The scores are written out by hand here.
TEST(TokenEstimators, SampledGroupsHaveThatMeanAndVariance) {
  const GroupAdvantages variant{3, Center::mean, true, true};
  const int groups = 40'000;
  Random random(0);
  Sample mean(5);
  double mean_square = 0;
  for (int group = 0; group < groups; ++group) {
    const int prompt = random.below(3);
    const double p = TokenEstimate::chances.at(prompt);
    std::array<Real, 3> weights{};
    std::array<int, 3> lengths{};
    std::array<std::array<double, 5>, 3> scores{};
    for (int i = 0; i < 3; ++i) {
      weights[i] = random.uniform() < p ? 1 : 0;
      int filler = 0;
      while (filler < 3 && random.below(2) == 0) ++filler;
      lengths[i] = filler + 2;
      scores[i][prompt] = weights[i] - p;
      scores[i][weights[i] == 1 ? 3 : 4] = 0.5 * filler - (filler < 3 ? 0.5 : 0);
    }
    variant.weigh(weights, lengths);
    for (int j = 0; j < 5; ++j) {
      double gradient = 0;
      for (int i = 0; i < 3; ++i) gradient += weights[i] * scores[i][j] / 3;
      mean[j] += gradient / groups;
      mean_square += gradient * gradient / groups;
    }
  }
  const TokenEstimate exact = estimate_on_tokens(variant);
  EXPECT_THAT(mean, are_near(exact.mean, 4 * std::sqrt(exact.variance / groups)));
  EXPECT_NEAR((mean_square - std::pow(length_of(mean), 2)) / exact.variance, 1, 0.04);
}

}  // namespace
}  // namespace tapewalk
