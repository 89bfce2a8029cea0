// The defaults learn, as rates over seeds that they were not tuned on.

#include "base/parallel.hpp"
#include "rl/rl.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

// Each seed's evaluation, from the worst to the best.
std::vector<double> evaluations(const Settings& settings, int seeds) {
  std::vector<double> scores(seeds);
  parallel_for(seeds, [&](int i) {
    Settings own = settings;
    own.seed = 1000 + i;
    Trainer trainer(find_environment(own.env), own);
    with_threads(1, [&] {
      while (!trainer.is_done()) trainer.update();
    });
    scores[i] = trainer.evaluate().mean;
  });
  std::ranges::sort(scores);
  return scores;
}

double median_of_ten(const char* env, Algorithm algo) {
  const std::vector<double> scores = evaluations(default_settings(env, algo), 10);
  return (scores[4] + scores[5]) / 2;
}

TEST(SlowDefaults, ReinforceSolvesCartPoleOn98Of100Seeds) {
  EXPECT_GE(evaluations(default_settings("CartPole-v1", Algorithm::reinforce), 100)[2], 475);
}

TEST(SlowDefaults, TheFrugalPresetReaches490On16Of20Seeds) {
  EXPECT_GE(evaluations(preset("frugal").settings, 20)[4], 490);
}

TEST(SlowDefaults, ReinforceOnPendulum) {
  EXPECT_GE(median_of_ten("Pendulum-v1", Algorithm::reinforce), -300);
}
TEST(SlowDefaults, A2cOnCartPole) { EXPECT_GE(median_of_ten("CartPole-v1", Algorithm::a2c), 475); }
TEST(SlowDefaults, A2cOnAcrobot) { EXPECT_GE(median_of_ten("Acrobot-v1", Algorithm::a2c), -100); }
TEST(SlowDefaults, PpoOnCartPole) { EXPECT_GE(median_of_ten("CartPole-v1", Algorithm::ppo), 500); }
TEST(SlowDefaults, PpoOnAcrobot) { EXPECT_GE(median_of_ten("Acrobot-v1", Algorithm::ppo), -80); }
TEST(SlowDefaults, PpoOnPendulum) { EXPECT_GE(median_of_ten("Pendulum-v1", Algorithm::ppo), -160); }
TEST(SlowDefaults, PpoOnMountainCar) {
  EXPECT_GE(median_of_ten("MountainCar-v0", Algorithm::ppo), -110);
}
TEST(SlowDefaults, PpoOnMountainCarContinuous) {
  EXPECT_GE(median_of_ten("MountainCarContinuous-v0", Algorithm::ppo), 92);
}

}  // namespace
}  // namespace tapewalk
