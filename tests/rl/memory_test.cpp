// Policies and critics that remember.

#include <set>

#include "tests/fixtures.hpp"
#include "tests/rl/toys.hpp"

namespace tapewalk {
namespace {

// It shows 1, 1 and then 2, and pays 1 for each step. It ends after two, in one way or the other.
struct TwoSights : Environment {
  explicit TwoSights(bool terminates)
      : Environment({"TwoSights", 1, 1, ActionSpace::continuous({-9}, {9}), 2}), ends(terminates) {}
  void reset(State /*state*/, Random& /*random*/) const override {}
  Outcome step(State state, Action /*action*/, Random& /*random*/) const override {
    return {1, ++state[0] == 2 && ends};
  }
  void observe(std::span<const double> state, std::span<Real> seen) const override {
    seen[0] = state[0] < 2 ? 1 : 2;
  }
  bool ends;
};

LSTMCell cell_of_ones() {
  Random unused(0);
  LSTMCell cell(1, 1, unused);
  for (const auto& [name, each] : cell.parameters()) {
    each->edit() = Tensor::full(each->shape(), name.starts_with("weight") ? 1 : 0);
  }
  return cell;
}

constexpr double first_h = 0.369606, second_h = 0.650535;

TEST(Memory, IsClearedByEitherEndingAndCarriedAcrossRollouts) {
  for (const bool terminates : {false, true}) {
    const TwoSights task(terminates);
    const Policy policy(task.spec(), cell_of_ones());
    Critic critic(cell_of_ones(), 0.1, 0.5);
    Collector collector(task, 2, Random(0));
    collector.simulations[1]->step(0);  // So that the copies' episodes end at different times.
    collector.simulations[1]->step(0);
    Batch batch;
    for (const auto& each : {std::vector{first_h, second_h, first_h},
                             {second_h, first_h, second_h},
                             {first_h},
                             {second_h}}) {
      std::vector<double> both = each;
      both.insert(both.end(), each.begin(), each.end());
      collector.collect_rollout(policy, static_cast<int>(each.size()), batch);
      EXPECT_THAT(batch.outputs, are_near(both));
      Tape tape;
      EXPECT_THAT(policy.outputs({tape, {0, batch.size()}}, batch).tensor(), are_near(both));
      for (int again = 0; again < 2; ++again) {
        critic.predict(batch);
        EXPECT_THAT(batch.baselines, are_near(both));
      }
    }
    collector.collect_episodes(policy, {.episodes = 3}, batch);
    EXPECT_THAT(batch.outputs, are_near({first_h, second_h, first_h, second_h, first_h, second_h}));
  }
}

TEST(Memory, OneCopysEndingLeavesAnothersStateAlone) {
  const TwoSights task(true);
  const Policy policy(task.spec(), cell_of_ones());
  Collector collector(task, 2, Random(0));
  Batch batch;
  collector.collect_rollout(policy, 1, batch);
  collector.simulations[0]->reset();
  collector.collect_rollout(policy, 2, batch);
  EXPECT_THAT(batch.outputs, are_near({first_h, second_h, second_h, first_h}));
}

TEST(Memory, ATimeLimitBootstrapsFromTheStateAfterTheLastStep) {
  const TwoSights task(false);
  const Policy policy(task.spec(), cell_of_ones());
  Critic critic(cell_of_ones(), 0.1, 0.5);
  Batch batch;
  Metrics metrics;
  Collector(task, 1, Random(0)).collect_rollout(policy, 3, batch);
  critic.estimate_advantages(batch, 1, metrics);
  EXPECT_NEAR(batch.returns[1], 1.450014, 1e-5);
  EXPECT_NEAR(batch.returns[2], 1 + 0.5 * second_h, 1e-5);  // The batch's end is no ending.
}

TEST(Memory, ALossIsAMeanOverTheStepsThatWereTaken) {
  const TwoSights task(false);
  Policy policy(task.spec(), cell_of_ones());
  Actor actor(policy, 0.1);
  Batch batch = batch_of({{0, 0, 0}, {0}});
  batch.resize(4, task.spec());
  Tape tape;
  batch.log_probs = policy.log_prob(tape, batch).tensor();
  batch.advantages = Tensor::vector({1, 2, 3, 6});
  EXPECT_NEAR(ppo_loss(actor, batch, {0, 4}, 0.2).item(), -3, 1e-6);
  for (const Rows cut : {Rows{0, 2}, Rows{1, 3}}) {
    EXPECT_THAT(error_of([&] { ppo_loss(actor, batch, cut, 0.2); }), HasSubstr("whole sequences"));
  }
}

TEST(Memory, PposFirstRatioIsOneInEveryMinibatch) {
  const CartPole cartpole;
  Random random(0);
  Policy policy(cartpole.spec(),
                Sequential(LSTMCell(4, 8, random), LSTMCell(8, 8, random), Linear(8, 2, random)));
  Actor actor(policy, 0.1);
  Collector collector(cartpole, 5, random);
  Batch batch;
  for (int rollout = 0; rollout < 3; ++rollout) {
    collector.collect_rollout(policy, 40, batch);
    actor.compute_old_log_probs(batch);
    std::multiset<int> seen;
    for (const Rows rows : actor.minibatches(batch, 50, random)) {
      const Shard shard{actor.tape, rows};
      expect_close(policy.score(shard, batch).log_prob.tensor(),
                   shard.of(batch.log_probs).tensor());
      EXPECT_LT(rows.count, 50 + 40);
      for (int i = 0; i < rows.count; ++i) seen.insert(rows[i]);
    }
    EXPECT_EQ(seen.size(), 200);
    EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), 200);
  }
}

Settings remembering(const Environment& environment, const Algorithm& algo) {
  return default_settings(environment.spec(), algo, {}, Network::lstm);
}

TEST(Memory, AResumedRunIsTheSameWithAnyNumberOfThreads) {
  const CartPole cartpole;
  for (const Algorithm& algo : {Algorithm::reinforce, Algorithm::a2c, Algorithm::ppo}) {
    Settings settings = remembering(cartpole, algo).with("hidden=6");
    if (algo != Algorithm::reinforce) settings = settings.with("envs=5 rollout=9");
    Trainer whole(cartpole, settings), resumed(cartpole, settings);
    whole.update();
    whole.update();
    Checkpoint::restore(resumed, TensorFile::parse(Checkpoint::of(whole).serialize()));
    for (int i = 0; i < 2; ++i) {
      whole.update();
      with_threads(1, [&] { resumed.update(); });
    }
    EXPECT_EQ(Checkpoint::of(resumed).serialize(), Checkpoint::of(whole).serialize()) << algo.name;
  }
}

TEST(Memory, ASavedPolicyPlaysAndStartsARunAsItWas) {
  const Environment& pendulum = find_environment("Pendulum-v1");
  Trainer trainer(pendulum, remembering(pendulum, Algorithm::a2c).with("eval_episodes=2"));
  trainer.update();
  const ScratchFolder folder;
  save_policy(trainer.policy(), pendulum.spec(), folder / "p.safetensors");
  LoadedPolicy loaded = load_policy(folder / "p.safetensors");
  const auto score = [&](const Policy& policy) {
    return evaluate(pendulum, policy, 2, Random(0)).mean;
  };
  EXPECT_EQ(score(loaded.policy), score(trainer.policy()));
  Settings next =
      default_settings("Pendulum-v1", Algorithm::ppo).set(settings_to_start_from(loaded.policy));
  next.from = folder / "p.safetensors";
  EXPECT_EQ(score(Trainer(pendulum, next).policy()), score(trainer.policy()));
}

TEST(Memory, OtherAlgorithmsRefuseItByName) {
  const CartPole cartpole;
  const NetworkMaker own = [](int inputs, int outputs, Random& random) {
    return std::make_shared<LSTMCell>(inputs, outputs, random);
  };
  for (const Algorithm& algo : {Algorithm::trpo, Algorithm::grpo, Algorithm::dqn}) {
    const auto names_it =
        AllOf(HasSubstr("has memory"), HasSubstr(fmt::format("--algo {}", algo.name)));
    EXPECT_THAT(error_of([&] { Trainer(cartpole, remembering(cartpole, algo)); }), names_it);
    EXPECT_THAT(error_of([&] { Trainer(cartpole, default_settings("", algo), {.policy = own}); }),
                names_it);
  }
}

// h' = h + z (tanh(W x) - h), where a gate z of the input says how much to take in.
struct GatedCell : Cell {
  GatedCell(int inputs, int width, Random& random)
      : Cell(width), gate(inputs, width, random), value(inputs, width, random) {}
  Var step(Var x, Var& state) const override {
    return state += sigmoid(gate(x) - 2) * (tanh(value(x)) - state);
  }
  void visit(Visitor& visitor) override {
    visitor.child("gate", gate);
    visitor.child("value", value);
  }
  Linear gate, value;
};

double success_in_the_maze(const Settings& settings, int seed, const Networks& networks = {}) {
  const TMaze maze;
  Trainer trainer(maze, settings.with("steps=1e5 eval_episodes=400").set("seed", seed), networks);
  while (!trainer.is_done()) trainer.update();
  return trainer.evaluate().metrics["success"];
}

TEST(SlowMemory, TheMazeNeedsItAndOursOrAUsersWillDo) {
  const NetworkMaker own = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(GatedCell(inputs, 16, random), Linear(16, outputs, random));
  };
  const Settings plain = default_settings("TMaze", Algorithm::ppo);
  for (int seed = 0; seed < 3; ++seed) {
    for (const Algorithm& algo : {Algorithm::reinforce, Algorithm::a2c, Algorithm::ppo}) {
      EXPECT_GE(success_in_the_maze(remembering(TMaze(), algo), seed), 0.95) << algo.name;
    }
    EXPECT_GE(success_in_the_maze(plain, seed, {own, own}), 0.95);
    EXPECT_NEAR(success_in_the_maze(plain, seed), 0.5, 0.1);
  }
}

}  // namespace
}  // namespace tapewalk
