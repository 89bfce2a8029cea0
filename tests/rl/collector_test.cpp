#include "examples/gridworld.hpp"
#include "tests/fixtures.hpp"
#include "tests/rl/toys.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(Collector, ATransitionNeverCrossesAReset) {
  const Counter counter({0, 0}, 10);
  Batch batch;
  Collector(counter, 1, Random(0)).collect_rollout(make_policy(counter.spec(), {}), 3, batch);
  EXPECT_THAT(batch.observations, ElementsAre(0, 1, 0));
  EXPECT_THAT(batch.next_observations, ElementsAre(1, 2, 1));
  EXPECT_THAT(batch.endings, ElementsAre(Ending::none, Ending::terminated, Ending::paused));
}

TEST(Collector, EpisodesGoOnAcrossBatchesAndComeInOrder) {
  const Counter counter({1, 2, 3}, 10);
  const Policy policy = make_policy(counter.spec(), {});
  Collector collector(counter, 5, Random(0));
  Batch batch;
  collector.collect_rollout(policy, 2, batch);
  EXPECT_TRUE(batch.finished.empty());
  collector.collect_rollout(policy, 2, batch);
  ASSERT_EQ(batch.finished.size(), 5);
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(batch.finished[i].step, 11 + i);
    EXPECT_EQ(batch.finished[i].total_reward, 6);
  }
}

TEST(Collector, ActsWithThePolicyAsItIsNow) {
  const CartPole cartpole;
  Policy policy = make_policy(cartpole.spec(), {.normalize_observations = true});
  Collector collector(cartpole, 3, Random(0));
  Batch batch;
  Random random(1);
  for (int round = 0; round < 4; ++round) {
    for (const auto& entry : policy.state()) {
      entry.edit() = Tensor::uniform(entry.value().shape(), -1, 1, random);
    }
    round < 2 ? collector.collect_rollout(policy, 30, batch)
              : collector.collect_episodes(policy, {.episodes = 3}, batch);
    Tape tape;
    expect_close(batch.outputs, policy(tape.constant(batch.observations)).tensor());
  }
}

TEST(Collector, AQuotaIsMetWithWholeEpisodes) {
  const Counter counter({1, 1, 1}, 10);
  const auto rows = [&](Quota quota) {
    Batch batch;
    Collector(counter, 7, Random(0))
        .collect_episodes(make_policy(counter.spec(), {}), quota, batch);
    return batch.size();
  };
  EXPECT_EQ(rows({.episodes = 2}), 6);
  EXPECT_EQ(rows({.steps = 100}), 102);
  EXPECT_EQ(rows({.steps = 100, .at_most = 4}), 12);
}

// Goes on with probability 1/2, so its episodes last 2 steps on average. Keeping the first of many
// to end, or dropping those still running when a quota is met, would lower that.
TEST(Collector, SideBySideFavoursNoLengthOfEpisode) {
  const Tabular problem = one_state();
  const Policy coin = make_policy(problem.spec(), {.hidden = {}, .init = Init::orthogonal});
  Tape tape;
  const double stop = softmax(coin(tape.constant(Tensor::ones({1, 1})))).values()[0];
  for (const Quota quota : {Quota{.episodes = 16}, Quota{.steps = 25}}) {
    Collector collector(problem, 16, Random(0));
    Batch batch;
    double episodes = 0;
    for (int i = 0; i < 2500; ++i) {
      collector.collect_episodes(coin, quota, batch);
      episodes += std::ssize(batch.finished);
      ASSERT_EQ(batch.finished.back().step, collector.steps_taken);
    }
    EXPECT_NEAR(collector.steps_taken / episodes, 1 / stop, 0.03);  // Four standard errors.
  }
}

TEST(Collector, NeverTakesAnIllegalActionAndReportsMetrics) {
  const examples::Gridworld grid({.size = 2});
  const Policy policy = make_policy(grid.spec(), {});
  Batch batch;
  Collector(grid, 5, Random(0)).collect_rollout(policy, 100, batch);
  for (int t = 0; t < batch.size(); ++t) {
    ASSERT_EQ(std::ranges::count(batch.masks.row(t), 1), 2);
    ASSERT_EQ(batch.masks.row(t)[batch.actions[t]], 1);
  }
  EXPECT_GT(evaluate(grid, policy, 50, Random(0), Acting::sample).metrics["success"], 0.9);
  EXPECT_LT(evaluate(grid, policy, 50, Random(0)).mean, 0);
  Tape tape;
  EXPECT_THAT(error_of([&] { policy(tape.constant(batch.observations)); }), HasSubstr("masks"));
}

// Pays the action that it gets.
struct Echo : Environment {
  Echo() : Environment({"Echo", 1, 1, ActionSpace::continuous(1, -2, 2), 1}) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State /*state*/, Action action, Random& /*random*/) const override {
    return {action[0], true};
  }
};

TEST(Collector, AnActionIsStoredAsDrawnAndClippedForTheEnvironment) {
  const Echo echo;
  const Policy policy(echo.spec(), std::make_shared<Always>(0));
  Batch batch;
  Collector(echo, 1, Random(0)).collect_episodes(policy, {.episodes = 5000}, batch);
  EXPECT_GT(std::ranges::max(batch.actions), 3);
  for (int t = 0; t < batch.size(); ++t) {
    ASSERT_EQ(batch.rewards[t], std::clamp<Real>(batch.actions[t], -2, 2));
  }

  Tape tape;
  const Var three = tape.constant(Tensor::full({1, 1}, 3));
  EXPECT_NEAR(policy.score(policy(three), three).log_prob.item(), -5.418939, 1e-6);
}

// Its episodes last 1, 10, 1, 10, ... steps.
struct ShortAndLong : Counter {
  ShortAndLong() : Counter(std::vector<double>(10, 1), 10) {}
  void reset(State state, Random& /*random*/) const override { state[0] = ++resets % 2 * 9; }
  mutable int resets = 0;
};

TEST(Evaluate, DoesNotFavourShortEpisodes) {
  const ShortAndLong environment;
  EXPECT_EQ(evaluate(environment, make_policy(environment.spec(), {}), 2, Random(0)).mean, 5.5);
}

}  // namespace
}  // namespace tapewalk
