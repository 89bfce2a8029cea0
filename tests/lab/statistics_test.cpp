#include <bit>

#include "lab/lab.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(RankTest, IsExactForSmallSamples) {
  EXPECT_NEAR(mann_whitney({6, 7, 8, 9, 10}, {1, 2, 3, 4, 5}).p_value, 2.0 / 252, 1e-15);
  EXPECT_NEAR(smallest_p_value(5, 5), 2.0 / 252, 1e-15);
  EXPECT_NEAR(mann_whitney(Sample(10, 500), Sample(10, -HUGE_VAL)).p_value, 2.0 / 184756, 1e-15);
}

// Against every way to deal the scores to the two sides.
TEST(RankTest, CountsTiesAsAllTheDealsDo) {
  Random random(0);
  for (int trial = 0; trial < 20; ++trial) {
    Sample scores(9);
    for (double& score : scores) score = random.below(4);
    const auto lead = [&](unsigned in_a) {
      double wins = 0;
      for (int i = 0; i < 9; ++i) {
        for (int j = 0; j < 9; ++j) {
          if ((in_a >> i & ~in_a >> j & 1) != 0) {
            wins += (scores[i] > scores[j]) - (scores[i] < scores[j]);
          }
        }
      }
      return std::abs(wins);
    };
    const int size = 1 + trial % 8;
    double deals = 0;
    double as_clear = 0;
    for (unsigned in_a = 0; in_a < 512; ++in_a) {
      if (std::popcount(in_a) != size) continue;
      ++deals;
      as_clear += lead(in_a) >= lead((1U << size) - 1);
    }
    const auto middle = scores.begin() + size;
    EXPECT_NEAR(mann_whitney({scores.begin(), middle}, {middle, scores.end()}).p_value,
                as_clear / deals, 1e-12);
  }
}

// The value is that of scipy.stats.mannwhitneyu(a, b, method="asymptotic").
TEST(RankTest, MatchesSciPyForLargeSamples) {
  Sample a;
  Sample b;
  for (int i = 0; i < 40; ++i) {
    a.push_back(i % 10 + 1);
    b.push_back(i % 8);
  }
  EXPECT_NEAR(mann_whitney(a, b).p_value, 0.002755076888567895, 1e-12);
}

TEST(SlowExperiments, TheCorridorsStepSizesComeInTheBooksOrder) {
  const std::vector<Curve> curves = corridor_step_sizes(Random(0)).curves;
  EXPECT_GT(curves[1].at(1000), curves[2].at(1000) + 1);
  EXPECT_GT(curves[2].at(1000), curves[0].at(1000) + 1);
}

}  // namespace
}  // namespace tapewalk
