#include "examples/gridworld.hpp"
#include "examples/inventory.hpp"
#include "rl/rl.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

// Sees a fraction, and a time of 1.7e9 seconds, give or take `spread`.
struct Clock : Environment {
  explicit Clock(double seconds)
      : Environment({"Clock", 2, 2, ActionSpace::continuous(1, -1, 1), 1}), spread(seconds) {}
  void reset(State state, Random& random) const override {
    state[0] = random.uniform();
    state[1] = 1.7e9 + spread * random.normal();
  }
  Outcome step(State state, Action action, Random& /*random*/) const override {
    return {-std::abs(action[0] - state[0]), true};
  }
  double spread;
};

// Trains a little, saves and loads, and says whether the file is that of a plain Sequential.
bool survives_as_plain(const std::shared_ptr<const Environment>& environment,
                       const Networks& networks = {}) {
  const ScratchFolder folder;
  Trainer trainer(*environment, default_settings("", Algorithm::a2c), networks);
  for (int i = 0; i < 5; ++i) trainer.update();
  save_policy(trainer.policy(), environment->spec(), folder / "policy");
  const LoadedPolicy loaded = load_policy(folder / "policy", {}, {environment}, networks);
  Tape tape;
  const Var seen = tape.constant(trainer.batch().observations);
  const Var expected = trainer.policy()(seen);
  EXPECT_LT(max(abs(loaded.policy(seen) - expected) / (1 + abs(expected))).item(), 1e-4);
  const TensorFile file = read_tensor_file(folder / "policy");
  return !file.tensors.contains("standardize.mean") && !file.tensors.contains("stretch.mean");
}

TEST(PolicyFile, ActsOnRawObservationsInAnyUnits) {
  const Networks own{.policy = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(LayerNorm(inputs), Linear(inputs, outputs, random));
  }};
  EXPECT_TRUE(survives_as_plain(std::make_shared<examples::Inventory>()));
  EXPECT_FALSE(survives_as_plain(std::make_shared<examples::Inventory>(), own));
  EXPECT_TRUE(survives_as_plain(std::make_shared<Clock>(0)));
  EXPECT_FALSE(survives_as_plain(std::make_shared<Clock>(3000)));
}

TEST(PolicyFile, KeepsItsOptionsAndServesOnlyLikeSpaces) {
  const ScratchFolder folder;
  const Catalog catalog{std::make_shared<examples::Gridworld>(), std::make_shared<CartPole>(0),
                        std::make_shared<CartPole>(1)};
  Trainer grid(*catalog[0], Settings().with("env.size=3"));
  save_policy(grid.policy(), grid.environment().spec(), folder / "grid");
  EXPECT_EQ(load_policy(folder / "grid", {}, catalog).environment.spec().cells, 9);
  EXPECT_THAT(error_of([&] {
                load_policy(folder / "grid", {.env_options = {{"size", "4"}}}, catalog);
              }),
              AllOf(HasSubstr("9 cells"), HasSubstr("16 cells")));

  Trainer pole(*catalog[1], Settings().with("env.force=5"));
  save_policy(pole.policy(), pole.environment().spec(), folder / "pole");
  const auto options = [&](const PolicyHints& hints) {
    return load_policy(folder / "pole", hints, catalog).environment.spec().options;
  };
  EXPECT_EQ(options({.env_options = {{"gravity", "3"}}}),
            (Choices{{"force", "5"}, {"gravity", "3"}}));
  EXPECT_EQ(options({.env = "CartPole-v1"}), Choices{});
}

TEST(PolicyFile, WithoutLogStdCannotBeSampled) {
  const ScratchFolder folder;
  Random random(0);
  Sequential network = mlp({3, 1}, Activation::tanh, random);
  save(network, folder / "plain");
  const LoadedPolicy loaded = load_policy(folder / "plain", {.env = "Pendulum-v1"});
  EXPECT_LT(evaluate(loaded.environment, loaded.policy, 1, random).mean, 0);
  EXPECT_THAT(
      error_of([&] { evaluate(loaded.environment, loaded.policy, 1, random, Acting::sample); }),
      HasSubstr("no log_std"));
}

}  // namespace
}  // namespace tapewalk
