#include "rl/natural_gradient.hpp"
#include "tests/rl/toys.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(Reinforce, TheLossIsASumOverStepsPerEpisode) {
  const Counter counter({1, 2}, 10);
  const auto zeros = [](int inputs, int outputs, Random& random) {
    auto layer = std::make_shared<Linear>(inputs, outputs, random);
    for (const NamedParameter& each : layer->parameters()) {
      std::ranges::fill(each.parameter->edit(), 0);
    }
    return layer;
  };
  // 700 episodes take several shards. Each step has probability 1/2, and the weights are 3 and 2.
  Trainer trainer(counter, Settings().with("gamma=1 entropy_bonus=0.25 batch_episodes=700"),
                  {.policy = zeros});
  const Policy before = trainer.policy();
  const Metrics metrics = trainer.update();
  EXPECT_NEAR(metrics["policy_loss"], (5 - 0.25 * 2) * std::log(2), 1e-5);
  EXPECT_NEAR(metrics["entropy"], std::log(2), 1e-5);

  const Batch& batch = trainer.batch();
  Tape tape;
  const Categorical choice(before(tape.constant(batch.observations)));
  const Gradients gradients =
      tape.backward(sum(choice.log_prob(batch.actions) * tape.constant(batch.advantages)) / 700);
  EXPECT_NEAR(metrics["gradient_norm"], gradient_norm(gradients, before.network->parameters()),
              1e-5);
}

// With V = 0 and a return of 3, the critic's own loss has the slope -6. Anything from the policy's
// loss would show in a step of SGD.
TEST(Reinforce, NoGradientReachesTheCritic) {
  const Counter counter({3}, 10);
  auto critic = std::make_shared<Always>(0);
  Trainer trainer(counter, Settings().with("baseline=value optimizer=sgd lr=0.1"),
                  {.critic = [&](int, int, Random&) { return critic; }});
  EXPECT_GT(trainer.update()["gradient_norm"], 0);
  EXPECT_NEAR(critic->value.value()[0], 0.6, 1e-6);
  EXPECT_EQ(trainer.batch().advantages[0], 3);  // It learned only after the policy's step.
}

TEST(Ppo, EveryRatioOfTheFirstMinibatchIsOne) {
  for (const char* name : {"CartPole-v1", "Pendulum-v1"}) {
    Trainer trainer(
        find_environment(name),
        Settings().with("algo=ppo normalize_observations=true epochs=1 minibatch=256 clip=1e-4"));
    for (int i = 0; i < 3; ++i) {
      const Metrics metrics = trainer.update();
      EXPECT_EQ(metrics["clip_fraction"], 0);
      EXPECT_NEAR(metrics["kl"], 0, 1e-7);
    }
  }
}

TEST(Ppo, ALastMinibatchOfOneRowTrains) {
  Trainer trainer(
      find_environment("CartPole-v1"),
      Settings().with("algo=ppo normalize_advantages=true envs=5 rollout=13 minibatch=64"));
  EXPECT_TRUE(std::isfinite(trainer.update()["policy_loss"]));
  EXPECT_EQ(trainer.gradient_steps(), 8);
}

// Gauss and Jordan. The matrix is positive definite, so it needs no pivoting.
Direction solved(std::vector<Direction> matrix, Direction b) {
  for (std::size_t i = 0; i < b.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) {
      const double factor = j == i ? 0 : matrix[j][i] / matrix[i][i];
      matrix[j] -= factor * matrix[i];
      b[j] -= factor * b[i];
    }
  }
  for (std::size_t i = 0; i < b.size(); ++i) b[i] /= matrix[i][i];
  return b;
}

Direction weights_in(Policy& policy) {
  Tape tape;
  Var half_square = tape.constant(0);
  for (const NamedParameter& each : policy.parameters()) {
    half_square = half_square + sum(square(tape.parameter(*each.parameter))) / 2;
  }
  return direction_of(tape.backward(half_square), policy.parameters());
}

// F = mean_s sum_a p(a) g g^T with g = grad log pi(a | s), from first derivatives alone. For a
// Gaussian, the sum is Gauss and Hermite's three points, which is exact for such a polynomial.
TEST(Trpo, AStepIsTheNaturalGradientOfAnExplicitFisherMatrix) {
  for (const char* name : {"Acrobot-v1", "Pendulum-v1"}) {
    Trainer trainer(find_environment(name),
                    Settings().with("algo=trpo hidden=2 envs=2 rollout=15 cg_steps=50 damping=0.05 "
                                    "normalize_advantages=true max_kl=0.002"));
    Policy old = trainer.policy();
    const Metrics metrics = trainer.update();
    const Batch& batch = trainer.batch();
    const std::size_t size = weights_in(old).size();
    std::vector<Direction> fisher(size, Direction(0.0, size));
    Direction gradient(0.0, size);
    for (int t = 0; t < batch.size(); ++t) {
      Tape tape;
      const Var outputs = old(Rows{t, 1}.of(batch.observations, tape));
      const auto score_of = [&](Real action) {
        const Var taken = tape.constant(Tensor::full(batch.actions.shape().with(0, 1), action));
        return direction_of(tape.backward(old.score(outputs, taken).log_prob), old.parameters());
      };
      gradient += score_of(batch.actions[t]) * (1.0 * batch.advantages[t] / batch.size());
      for (int a = 0; a < 3; ++a) {
        const bool is_number = old.log_std != nullptr;
        const Direction g = score_of(is_number ? outputs.item() + (a - 1) * std::sqrt(3) : a);
        const double p = is_number ? (a == 1 ? 4 : 1) / 6.0 : softmax(outputs).values()[a];
        for (std::size_t i = 0; i < size; ++i) fisher[i] += p * g[i] / batch.size() * g;
      }
    }
    for (std::size_t i = 0; i < size; ++i) fisher[i][i] += 0.05;
    const Direction natural = solved(fisher, gradient);
    const double length = metrics["step_fraction"] * std::sqrt(2 * 0.002 / dot(natural, gradient));
    const Direction step = weights_in(trainer.policy()) - weights_in(old);
    for (std::size_t i = 0; i < size; ++i) EXPECT_NEAR(step[i], length * natural[i], 1e-4) << name;
    EXPECT_GT(metrics["kl"], 0.0005);
    EXPECT_LE(metrics["kl"], 0.002);
  }
}

TEST(Trpo, TheLineSearchKeepsAStepInsideTheTrustRegion) {
  Trainer trainer(find_environment("Pendulum-v1"),
                  Settings().with("algo=trpo max_kl=1 damping=0.001 fisher_rows=8"));
  for (int i = 0; i < 3; ++i) {
    const Metrics metrics = trainer.update();
    EXPECT_LE(metrics["kl"], 1);
    EXPECT_LT(metrics["step_fraction"], 1);
  }
}

TEST(Grpo, EachGroupStartsFromOneStateAndThenGoesItsOwnWay) {
  const CartPole cartpole;
  Trainer trainer(cartpole, Settings().with("algo=grpo groups=30 group_size=3 batch_steps=3000"));
  trainer.update();
  const Batch& batch = trainer.batch();
  std::vector<Real> starts;
  for_each_episode(batch.endings,
                   [&](int first, int) { starts.push_back(batch.observations.row(first)[0]); });
  ASSERT_EQ(starts.size() % 3, 0);
  ASSERT_GE(batch.size(), 3000);
  int unlike = 0;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    EXPECT_EQ(starts[i] == starts[i - 1], i % 3 != 0);
    unlike += i % 3 != 0 && batch.finished[i].length != batch.finished[i - 1].length ? 1 : 0;
  }
  EXPECT_GT(unlike, 40);
}

}  // namespace
}  // namespace tapewalk
