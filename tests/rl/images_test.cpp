// Byte images in batches and replay buffers, and the convolutions that read them.

#include <set>

#include "rl/training/value_learner.hpp"
#include "tests/fixtures.hpp"
#include "tests/rl/toys.hpp"

namespace tapewalk {
namespace {

// Each step shows new random bytes. An episode lasts 7 steps at most.
struct Static : Environment {
  Static(int height, int width, bool is_bytes)
      : Environment({.name = "Static",
                     .state_size = 2 * height * width,
                     .observation_size = 2 * height * width,
                     .actions = ActionSpace::discrete(2),
                     .time_limit = 7,
                     .observation_shape = {2, height, width},
                     .is_byte_image = is_bytes}) {}
  void reset(State state, Random& random) const override {
    for (double& pixel : state) pixel = Real(random.below(256)) / 255;
  }
  Outcome step(State state, Action action, Random& random) const override {
    reset(state, random);
    return {1.0 * action.index(), random.below(5) == 0};
  }
};

int count_different(std::span<const Image> images) {
  return static_cast<int>(std::set(images.begin(), images.end()).size());
}

TEST(Images, AreKeptOnceEachAndGiveTheNumbersThatWereSeen) {
  const Static bytes(5, 6, true), numbers(5, 6, false);
  const Environment &a = bytes.with_frames(3), &b = numbers.with_frames(3);
  const Policy policy = make_policy(a.spec(), Settings());
  Collector of_bytes(a, 5, Random(0)), of_numbers(b, 5, Random(0));
  ReplayBuffer small(a.spec(), 70), large(b.spec(), 70);
  Batch packed, plain;
  int episodes = 5;
  for (int round = 0; round < 6; ++round) {
    for (auto [collector, batch] : {std::pair(&of_bytes, &packed), {&of_numbers, &plain}}) {
      if (round < 5) collector->collect_rollout(policy, 4, *batch);
      if (round == 5) collector->collect_episodes(policy, {.episodes = 8}, *batch);
    }
    Tape tape;
    const Shard all{tape, {0, plain.size()}};
    EXPECT_EQ(packed.observations.size(), 0);
    EXPECT_EQ(all.of(packed.observations).tensor(), plain.observations);
    EXPECT_EQ(all.of(packed.next_observations).tensor(), plain.next_observations);

    small.add(packed);
    large.add(plain);
    episodes += static_cast<int>(packed.finished.size());
    if (small.added <= 70) {
      EXPECT_LE(count_different(small.images), small.added + episodes);
    }
    Transitions x, y;
    Random one(round), other(round);
    small.sample(30, one, x);
    large.sample(30, other, y);
    EXPECT_EQ(x.observations, y.observations);
    EXPECT_EQ(x.next_observations, y.next_observations);
    EXPECT_EQ(x.rewards, y.rewards);
  }
  EXPECT_EQ(small.row_size(), 3);
}

TEST(Images, ARunResumesToTheSameBytes) {
  const Static task(5, 6, true);
  for (const auto& [algo, changes] :
       {std::pair(Algorithm::ppo, "envs=2 rollout=9"),
        {Algorithm::dqn, "buffer=700 learning_starts=480 rollout=25"}}) {
    const Settings settings =
        default_settings(task.spec(), algo).with("frames=2 hidden=4").with(changes);
    Trainer whole(task, settings), resumed(task, settings);
    whole.update();
    const ScratchFolder folder;
    Checkpoint::save(whole, {}, folder / "checkpoint");
    EXPECT_EQ(read_file(folder / "checkpoint"), Checkpoint::of(whole).serialize());
    Checkpoint::restore(resumed, TensorFile::parse(read_file(folder / "checkpoint")));
    whole.update();
    resumed.update();
    EXPECT_EQ(Checkpoint::of(resumed).serialize(), Checkpoint::of(whole).serialize()) << algo.name;
  }
}

TEST(Images, TheDefaultNetworkSeesEveryPixelOfAnySize) {
  for (const auto& [height, width] :
       {std::pair(1, 2), {10, 10}, {17, 35}, {38, 41}, {3, 200}, {105, 80}}) {
    const Static task(height, width, true);
    const Settings settings = default_settings(task.spec(), Algorithm::ppo).with("hidden=16");
    ASSERT_EQ(settings.network, Network::cnn);
    Policy policy = make_policy(task.spec(), settings);
    for (const auto& [name, each] : policy.parameters()) {
      each->edit() = Tensor::full(each->shape(), 0.01);
    }
    EXPECT_LT(parameters_to_vector(policy.parameters()).size(), 250'000);
    Tape tape;
    const Var image = tape.variable(Tensor::ones({1, task.spec().observation_size}));
    EXPECT_GT(min(tape.backward(sum(policy(image)))[image]).item(), 0) << height << " x " << width;
  }
}

TEST(Images, ASavedPolicyHasItsConvolutionsWithOrWithoutMemory) {
  const Environment& bricks = find_environment("Bricks");
  for (const Network network : {Network::cnn, Network::lstm}) {
    Policy policy =
        make_policy(bricks.spec(), default_settings(bricks.spec(), Algorithm::ppo, {}, network));
    EXPECT_THAT(policy.to_string(), HasSubstr("Conv2d"));
    const ScratchFolder folder;
    save_policy(policy, bricks.spec(), folder / "p.safetensors");
    Policy loaded = load_policy(folder / "p.safetensors").policy;
    EXPECT_EQ(loaded.to_string(), policy.to_string());
    EXPECT_EQ(parameters_to_vector(loaded.parameters()), parameters_to_vector(policy.parameters()));
  }
}

TEST(Images, OtherNumbersWithChannelsLastReachTheConvolutionsWithChannelsFirst) {
  const EnvironmentSpec spec{.name = "Two frames of 5 x 6 x 3",
                             .observation_size = 180,
                             .actions = ActionSpace::discrete(2),
                             .observation_shape = {10, 6, 3},
                             .frames = 2};
  const Policy policy = make_policy(spec, default_settings(spec, Algorithm::ppo));
  Tape tape;
  const Tensor seen = policy.encoder(tape.constant({1, 180}, Tensor::arange(180))).tensor();
  ASSERT_EQ(seen.shape(), Shape(1, 6, 5, 6));
  EXPECT_EQ(seen(0, 3 + 1, 2, 4), 90 + (2 * 6 + 4) * 3 + 1);
}

TEST(Images, APolicyRefusesAsManyNumbersInAnotherShapeOrUnit) {
  const Static own(6, 12, false), turned(12, 6, false), bytes(6, 12, true);
  Policy policy = make_policy(own.spec(), Settings());
  const ScratchFolder folder;
  save_policy(policy, own.spec(), folder / "p");
  EXPECT_NO_THROW(load_policy_for(own, folder / "p", {}));
  const auto refusal = [&](const Environment& other) {
    return error_of([&] { load_policy_for(other, folder / "p", {}); });
  };
  EXPECT_THAT(refusal(turned), AllOf(HasSubstr("[2,6,12]"), HasSubstr("[2,12,6]")));
  EXPECT_THAT(refusal(bytes), HasSubstr("byte images"));
  EXPECT_THAT(refusal(own.with_frames(2)), HasSubstr("--frames 1"));
}

TEST(Images, ConvolutionsNeedAnImage) {
  const CartPole cartpole;
  EXPECT_THAT(error_of([&] { Trainer(cartpole, Settings().with("network=cnn")); }),
              HasSubstr("needs observations that are images"));
}

}  // namespace
}  // namespace tapewalk
