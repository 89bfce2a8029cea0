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

// One step, which is best at 700 of 200 to 1000.
struct Dial : Environment {
  Dial() : Environment({"Dial", 1, 1, ActionSpace::continuous(1, 200, 1000), 1}) {}
  void reset(State state, Random& random) const override { state[0] = random.uniform(); }
  Outcome step(State /*state*/, Action action, Random& /*random*/) const override {
    return {-std::abs(action[0] - 700), true};
  }
};

TEST(SlowDefaults, SuitAnyRangeOfActionsAndExportItAsItIs) {
  const Catalog catalog{std::make_shared<Dial>()};
  const ScratchFolder folder;
  const Path path = folder / "policy.safetensors";
  for (const Algorithm algo : {Algorithm::reinforce, Algorithm::a2c, Algorithm::ppo}) {
    for (int seed = 1000; seed < 1005; ++seed) {
      Settings settings = default_settings("Dial", algo);
      settings.steps = 400'000;
      settings.seed = seed;
      Trainer trainer(*catalog[0], settings);
      while (!trainer.is_done()) trainer.update();
      const double score = evaluate(*catalog[0], trainer.policy(), 20, Random(0)).mean;
      EXPECT_GT(score, -30) << algo.name;

      save_policy(trainer.policy(), catalog[0]->spec(), path);
      EXPECT_FALSE(read_tensor_file(path).tensors.contains("stretch.mean"));
      const Policy loaded = load_policy(path, {}, catalog).policy;
      EXPECT_NEAR(evaluate(*catalog[0], loaded, 20, Random(0)).mean, score, 0.01);
    }
  }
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
