#include "base/parallel.hpp"
#include "rl/fields.hpp"
#include "tests/rl/toys.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(Reinforce, TheLossIsASumOverStepsPerEpisode) {
  const Counter counter({1, 2}, 10);
  const auto zeros = [](int inputs, int outputs, Random& random) {
    auto layer = std::make_shared<Linear>(inputs, outputs, random);
    for (const auto& [name, parameter] : layer->parameters()) {
      std::ranges::fill(parameter->edit(), 0);
    }
    return layer;
  };
  // 700 episodes take several shards. Each step has probability 1/2, and the weights are 3 and 2.
  Trainer trainer(counter, {.gamma = 1, .entropy_bonus = 0.25, .batch_episodes = 700},
                  {.policy = zeros});
  const Update update = trainer.update();
  EXPECT_NEAR(update.policy_loss, (5 - 0.25 * 2) * std::log(2), 1e-5);
  EXPECT_NEAR(update.entropy, std::log(2), 1e-5);

  const Batch& batch = trainer.batch();
  const auto whole = make_policy(counter.spec(), {}, {.policy = zeros});
  Tape tape;
  const Categorical choice(whole(tape.constant(batch.observations)));
  const Gradients gradients =
      tape.backward(sum(choice.log_prob(batch.actions) * tape.constant(batch.advantages)) / 700);
  EXPECT_NEAR(update.gradient_norm, gradient_norm(gradients, whole.network->parameters()), 1e-5);
}

TEST(Reinforce, NoGradientReachesTheCritic) {
  const CartPole cartpole;
  Agent agent(cartpole.spec(), {.baseline = Baseline::value});
  Critic& critic = agent.value_function();
  Batch batch;
  Collector(cartpole, 1, Random(0)).collect_episodes(agent.policy, {}, batch);
  const std::string before = state_dict(*critic.network).serialize();
  compute_returns(batch, Returns::to_go, 1);
  critic.predict(batch);
  subtract_baselines(batch);
  EXPECT_GT(policy_gradient_step(agent, batch, 0, 1).gradient_norm, 0);
  EXPECT_EQ(state_dict(*critic.network).serialize(), before);
}

TEST(Ppo, EveryRatioOfTheFirstMinibatchIsOne) {
  for (const char* name : {"CartPole-v1", "Pendulum-v1"}) {
    Trainer trainer(find_environment(name), {.algo = Algorithm::ppo,
                                             .normalize_observations = true,
                                             .epochs = 1,
                                             .minibatch = 256,
                                             .clip = 1e-4});
    for (int i = 0; i < 3; ++i) {
      const Update update = trainer.update();
      EXPECT_EQ(update.clip_fraction, 0);
      EXPECT_NEAR(update.kl, 0, 1e-7);
    }
  }
}

TEST(Ppo, TheClipHoldsThePolicyBack) {
  const auto kl_with = [](double clip) {
    return Trainer(find_environment("CartPole-v1"), {.algo = Algorithm::ppo,
                                                     .lr = 3e-3,
                                                     .normalize_advantages = true,
                                                     .epochs = 100,
                                                     .clip = clip})
        .update()
        .kl;
  };
  EXPECT_LT(5 * kl_with(0.1), kl_with(10));
}

TEST(Ppo, ALastMinibatchOfOneRowTrains) {
  const Settings settings{.algo = Algorithm::ppo,
                          .normalize_advantages = true,
                          .envs = 5,
                          .rollout = 13,
                          .minibatch = 64};
  const Update update = Trainer(find_environment("CartPole-v1"), settings).update();
  EXPECT_EQ(update.gradient_steps, 8);
  EXPECT_TRUE(std::isfinite(update.policy_loss));
}

TEST(Trainer, UsesItsBudgetInFull) {
  Trainer trainer(find_environment("CartPole-v1"),
                  {.steps = 0, .episodes = 10, .anneal = true, .batch_episodes = 4});
  while (!trainer.is_done()) trainer.update();
  EXPECT_EQ(trainer.episodes(), 10);
  EXPECT_EQ(trainer.gradient_steps(), 3);
  EXPECT_NEAR(trainer.learning_rate(), 0.2e-2, 1e-12);
}

TEST(Trainer, RefusesBadSettings) {
  const CartPole cartpole;
  EXPECT_THAT(error_of([&] { Trainer(cartpole, {.gamma = 0}); }), HasSubstr("--gamma"));
  EXPECT_THAT(error_of([&] { Trainer(cartpole, {.episodes = 5}); }), HasSubstr("exactly one of"));
  for (const auto& environment : built_in_environments()) {
    for (const Algorithm algo : {Algorithm::reinforce, Algorithm::a2c, Algorithm::ppo}) {
      EXPECT_NO_THROW(
          validate(default_settings(environment->spec().name, algo), environment->spec()));
    }
  }
}

std::vector<Settings> settings_with_all_kinds_of_state() {
  const Settings common{.hidden = {9},
                        .anneal = true,
                        .normalize_observations = true,
                        .normalize_rewards = true,
                        .batch_episodes = 2,
                        .envs = 6,
                        .rollout = 190};
  std::vector<Settings> all(4, common);
  all[0].baseline = Baseline::mean;
  all[1].baseline = Baseline::value;
  all[2].algo = Algorithm::a2c;
  all[3].algo = Algorithm::ppo;
  return all;
}

TEST(Trainer, NeitherThreadsNorACheckpointChangeABit) {
  for (const char* name : {"CartPole-v1", "Pendulum-v1"}) {
    for (const Settings& settings : settings_with_all_kinds_of_state()) {
      const auto advance = [](Trainer& trainer, int threads) {
        with_threads(threads, [&] {
          for (int i = 0; i < 2; ++i) trainer.update();
        });
        return Checkpoint::of(trainer).serialize();
      };
      Trainer unbroken(find_environment(name), settings);
      Trainer resumed(find_environment(name), settings);
      Checkpoint::restore(resumed, TensorFile::parse(advance(unbroken, 1)));
      EXPECT_TRUE(advance(unbroken, 1) == advance(resumed, 2))
          << name << ' ' << field("algo").get(settings);
    }
  }
}

TEST(PolicyFile, ActsOnRawObservations) {
  const ScratchFolder folder;
  const Networks own{.policy = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(LayerNorm(inputs), Linear(inputs, outputs, random));
  }};
  for (const Networks& networks : {Networks{}, own}) {
    Trainer trainer(find_environment("MountainCarContinuous-v0"),
                    settings_with_all_kinds_of_state()[3], networks);
    trainer.update();
    save_policy(trainer.policy(), trainer.environment().spec(), folder / "policy");
    EXPECT_EQ(read_tensor_file(folder / "policy").tensors.contains("standardize.mean"),
              bool(networks.policy));

    const LoadedPolicy loaded =
        load_policy(folder / "policy", {}, built_in_environments(), networks);
    Tape tape;
    const Var seen = tape.constant(trainer.batch().observations);
    EXPECT_LT(max(abs(loaded.policy(seen) - trainer.policy()(seen))).item(), 1e-4);
  }
}

}  // namespace
}  // namespace tapewalk
