// The mathematics by itself, with no Trainer.

#include "rl/core.hpp"

#include "examples/gridworld.hpp"
#include "tests/fixtures.hpp"
#include "tests/rl/toys.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(Play, WritesDownWholeEpisodes) {
  const Counter counter({5, 0, -2}, 10);
  Random random(0);
  const Policy policy(counter.spec(), Linear(1, 2, random));
  const Batch batch = play(policy, counter, 2, random);
  EXPECT_THAT(batch.observations, ElementsAre(0, 1, 2, 0, 1, 2));
  EXPECT_THAT(batch.next_observations, ElementsAre(1, 2, 3, 1, 2, 3));
  EXPECT_THAT(batch.rewards, ElementsAre(5, 0, -2, 5, 0, -2));
  EXPECT_EQ(batch.endings[2], Ending::terminated);
  ASSERT_EQ(batch.finished.size(), 2);
  EXPECT_EQ(batch.finished[1].total_reward, 3);
  EXPECT_EQ(batch.finished[1].step, 6);
  EXPECT_NE(play(policy, counter, 20, random).actions, play(policy, counter, 20, random).actions);
}

TEST(Play, HonoursMasksInActingAndInScoring) {
  const examples::Gridworld grid({.size = 2});
  Random random(0);
  const Policy policy = make_policy(grid.spec(), {.init = Init::orthogonal});
  const Batch batch = play(policy, grid, 20, random);
  Tape tape;
  const Var log_probs = policy.log_prob(tape, batch);
  for (int t = 0; t < batch.size(); ++t) {
    ASSERT_EQ(batch.masks.row(t)[batch.actions[t]], 1);
    ASSERT_NEAR(log_probs.values()[t], std::log(0.5), 0.05);  // Two moves of four are legal.
  }
}

// The same first weights and batch, through the functions and through the Trainer.
TEST(Core, TheTrainerTakesTheVeryStepsOfThePlainFunctions) {
  const CartPole cartpole;
  using Update = std::function<void(Actor&, Critic&, Batch&, Metrics&)>;
  const std::pair<const char*, Update> cases[] = {
      {"algo=reinforce",
       [](Actor& actor, Critic&, Batch& batch, Metrics& metrics) {
         NoBaseline none;
         reinforce_update(actor, none, batch, {}, metrics);
       }},
      {"algo=a2c", [](Actor& actor, Critic& critic, Batch& batch,
                      Metrics& metrics) { a2c_update(actor, critic, batch, {}, metrics); }},
      {"algo=ppo", [](Actor& actor, Critic& critic, Batch& batch,
                      Metrics& metrics) { ppo_update(actor, critic, batch, {}, metrics); }},
      {"algo=trpo", [](Actor& actor, Critic& critic, Batch& batch, Metrics& metrics) {
         trpo_update(actor, critic, batch, {}, metrics);
       }}};
  for (const auto& [algorithm, update] : cases) {
    Trainer trainer(cartpole, Settings().with(algorithm));
    Policy policy = trainer.policy();
    Random random = stream_for(Purpose::critic_weights, 0);
    Critic critic(mlp({4, 32, 1}, Activation::tanh, random), 0.01, 0.99);
    Actor actor(policy, 0.01);
    actor.random = stream_for(Purpose::policy_order, 0);
    Batch batch = play(policy, cartpole, 10, random);
    const Tensor before = parameters_to_vector(policy.parameters());

    trainer.update(batch);
    Metrics metrics;
    update(actor, critic, batch, metrics);
    const Tensor after = parameters_to_vector(policy.parameters());
    EXPECT_NE(after, before) << algorithm;
    expect_close(after, parameters_to_vector(trainer.policy().parameters()));
  }
}

// Action 0 pays 1 and goes on for ever.
struct Endless : Environment {
  Endless()
      : Environment({.name = "Endless",
                     .state_size = 1,
                     .observation_size = 1,
                     .actions = ActionSpace::discrete(1),
                     .time_limit = 100,
                     .has_time_limit = false}) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State /*state*/, Action /*action*/, Random& /*random*/) const override {
    return {1, false};
  }
};

TEST(Evaluate, CutsAnEpisodeThatNeverEnds) {
  const Endless endless;
  const Evaluation result = evaluate(endless, make_policy(endless.spec(), {}), 3, Random(0));
  EXPECT_EQ(result.cut_episodes, 3);
  EXPECT_EQ(result.mean, 99);
  const CartPole cartpole;
  EXPECT_EQ(evaluate(cartpole, make_policy(cartpole.spec(), {}), 3, Random(0)).cut_episodes, 0);
}

// It ends on action 0, and pays a random number at its first step only.
struct Lottery : Environment {
  Lottery() : Environment({"Lottery", 1, 1, ActionSpace::discrete(2), 5}) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State state, Action action, Random& random) const override {
    return {state[0]++ == 0 ? random.normal() : 0, action.index() == 0};
  }
};

TEST(Evaluate, GivesEveryPolicyTheSameLuck) {
  const Lottery lottery;
  const auto score_of_always = [&](int action) {
    Policy policy = make_policy(lottery.spec(), {.hidden = {}, .init = Init::orthogonal});
    policy.parameters().back().parameter->edit()[action] = 10;
    return evaluate(lottery, policy, 200, Random(0));
  };
  EXPECT_EQ(score_of_always(0).mean, score_of_always(1).mean);
  EXPECT_EQ(5 * score_of_always(0).steps, score_of_always(1).steps);
}

TEST(Core, NetworksThatLearnSideBySideShareNoWeight) {
  const CartPole cartpole;
  Random random(0);
  const auto trunk = std::make_shared<Linear>(4, 4, random);
  const auto on_trunk = [&](int outputs) {
    Sequential network;
    network.add(trunk);
    network.add(Linear(4, outputs, random));
    return network;
  };
  Policy policy(cartpole.spec(), on_trunk(2));
  Actor actor(policy, 0.1);
  Critic critic(on_trunk(1), 0.1, 0.9);
  Batch batch = play(policy, cartpole, 1, random);
  Metrics metrics;
  const auto refusal = HasSubstr("must share none");
  EXPECT_THAT(error_of([&] { a2c_update(actor, critic, batch, {}, metrics); }), refusal);
  EXPECT_THAT(error_of([&] { ppo_update(actor, critic, batch, {}, metrics); }), refusal);
  EXPECT_THAT(error_of([&] { trpo_update(actor, critic, batch, {}, metrics); }), refusal);

  const auto parts = [&]() -> TwinCritics::Parts {
    return {std::make_shared<Sequential>(on_trunk(1)),
            std::make_shared<Sequential>(Linear(4, 4, random), Linear(4, 1, random)), nullptr};
  };
  EXPECT_THAT(error_of([&] { TwinCritics(policy, parts(), parts()); }), refusal);
}

}  // namespace
}  // namespace tapewalk
