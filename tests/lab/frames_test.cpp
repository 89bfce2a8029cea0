#include "lab/seeds.hpp"
#include "rl/rl.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

struct CartPoleWithoutSpeeds : Environment {
  CartPoleWithoutSpeeds() : Environment({"Speedless", 4, 2, ActionSpace::discrete(2), 500}) {}
  void reset(State state, Random& random) const override { cartpole.reset(state, random); }
  Outcome step(State state, Action action, Random& random) const override {
    return cartpole.step(state, action, random);
  }
  void observe(std::span<const double> state, std::span<Real> observation) const override {
    observation[0] = state[0];
    observation[1] = state[2];
  }
  CartPole cartpole;
};

TEST(SlowFrames, MakeUpForMissingSpeeds) {
  const CartPoleWithoutSpeeds environment;
  const auto median_with = [&](int frames) {
    std::vector<double> scores = for_each_seed(3, [&](int i) {
      Settings settings = default_settings("Speedless", Algorithm::ppo);
      settings.seed = 1000 + i;
      settings.frames = frames;
      Trainer trainer(environment, settings);
      while (!trainer.is_done()) trainer.update();
      return trainer.evaluate().mean;
    });
    std::ranges::sort(scores);
    return scores[1];
  };
  EXPECT_LT(median_with(1), 100);
  EXPECT_GE(median_with(4), 475);
}

}  // namespace
}  // namespace tapewalk
