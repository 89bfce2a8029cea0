// Policies that pass between Tapewalk and Python.

#include "nn/linear.hpp"
#include "nn/weights.hpp"
#include "rl/evaluate.hpp"
#include "rl/training/storage/policy_file.hpp"
#include "rl/training/trainer.hpp"
#include "tests/gymnasium/fixture.hpp"

namespace tapewalk {
namespace {

// A task whose return tells which actions were taken. Its keys can come in either order.
Choices with_keys(const std::string& order) {
  const std::string far = "far=Box(0, 1e9, (2,))", sign = "sign=Discrete(3)";
  return {{"sees",
           fmt::format("Dict({})", order == "far, sign" ? far + ", " + sign : sign + ", " + far)},
          {"shows", "dict(far=np.float32([1e6 + t, t % 2]), sign=t % 3)"},
          {"does", "Box(-2, 2, (1,))"},
          {"pays", "t * a[0]"}};
}

// One that has seen some observations, so that it standardizes them, and has random weights.
void save_some_policy(const Environment& environment, const Path& path) {
  Trainer trainer(environment,
                  {.hidden = {6}, .normalize_observations = environment.spec().cells == 0});
  trainer.update();
  Random random(1);
  for (const NamedParameter& each : trainer.policy().parameters()) {
    each.parameter->edit() = Tensor::normal(each.parameter->shape(), random);
  }
  save_policy(trainer.policy(), environment.spec(), path);
}

double return_of(const Environment& environment, const Path& path) {
  return evaluate(environment, load_policy_for(environment, path, {}), 1, Random(0)).mean;
}

TEST_F(Gym, DictKeysAreMatchedByName) {
  const ScratchFolder folder;
  const Environment& trained_on = told(with_keys("far, sign"));
  const Environment& reordered = told(with_keys("sign, far"));
  for (const int frames : {1, 2}) {
    save_some_policy(trained_on.with_frames(frames), folder / "policy");
    EXPECT_NEAR(return_of(reordered.with_frames(frames), folder / "policy"),
                return_of(trained_on.with_frames(frames), folder / "policy"), 1e-3);
  }
  const Environment& renamed = told({{"sees", "Dict(near=Box(0, 1, (5,)))"},
                                     {"shows", "dict(near=np.zeros(5, 'f'))"},
                                     {"does", "Box(-2, 2, (1,))"}});
  EXPECT_THAT(error_of([&] { return_of(renamed.with_frames(2), folder / "policy"); }),
              HasSubstr("was made for the keys far:2,sign:3"));

  Archive saved;
  Trainer(trained_on, {}).visit(saved);
  Archive reading(&saved.written);
  EXPECT_THAT(error_of([&] { Trainer(reordered, {}).visit(reading); }), HasSubstr("had the keys"));
}

// The state dict of an MlpPolicy with no hidden layer.
TensorFile stable_baselines(const Tensor& weight, const Tensor& bias) {
  return {{{"action_net.weight", StoredTensor::of(weight)},
           {"action_net.bias", StoredTensor::of(bias)}},
          {}};
}

std::vector<Real> first_outputs(const TensorFile& file, const Environment& environment) {
  const ScratchFolder folder;
  write_file(folder / "theirs", file.serialize());
  const Policy policy = load_policy_for(environment, folder / "theirs", {});
  Tape tape;
  const std::span<const Real> outputs =
      policy.outputs(tape, Simulation(environment, Random(0))).values();
  return {outputs.begin(), outputs.end()};
}

TEST(StableBaselines, SquashedActionsAreRefused) {
  const Pendulum pendulum;
  TensorFile file = stable_baselines(Tensor::zeros({1, 3}), Tensor::full({1}, 0.5));
  file.tensors["log_std"] = StoredTensor::of(Tensor::zeros({3, 1}));  // As with use_sde.
  EXPECT_THAT(error_of([&] { first_outputs(file, pendulum); }),
              HasSubstr("str(model.policy.squash_output)"));
  file.metadata["squash_output"] = "True";
  EXPECT_THAT(error_of([&] { first_outputs(file, pendulum); }), HasSubstr("through a tanh"));
  file.metadata["squash_output"] = "False";
  EXPECT_THAT(first_outputs(file, pendulum), ElementsAre(0.5));
}

TEST_F(Gym, StableBaselinesSeesByteImagesAsItDidInTraining) {
  const auto images = [&](const std::string& shape) -> const Environment& {
    return told({{"sees", "Box(0, 255, " + shape + ", np.uint8)"},
                 {"does", "Box(-99, 99, (1,))"},
                 {"shows", "np.arange(24, dtype=np.uint8).reshape" + shape}});
  };
  const Environment& channels_last = images("(3, 4, 2)");
  Tensor weight = Tensor::zeros({1, 24});
  weight[17] = 1;  // Channel 1, row 1, column 1, which is number 11 if the channels come last.
  TensorFile file = stable_baselines(weight, Tensor::zeros({1}));
  EXPECT_THAT(error_of([&] { first_outputs(file, channels_last); }), HasSubstr("normalize_images"));
  file.metadata["normalize_images"] = "True";
  EXPECT_THAT(first_outputs(file, channels_last), are_near({11 / 255.0}));
  file.metadata["normalize_images"] = "False";
  const Environment& small = images("(2, 3, 4)");
  EXPECT_THAT(error_of([&] { first_outputs(file, small); }), HasSubstr("image_layout=chw"));
  EXPECT_THAT(first_outputs(file, small.with_options({{"image_layout", "chw"}})),
              are_near({17}, 1e-5));
  EXPECT_THAT(error_of([&] { first_outputs(file, images("(4, 6)")); }),
              HasSubstr("image_layout=raw"));
}

TEST_F(Gym, StableBaselinesHasOneLogitForASwitch) {
  const TensorFile file =
      stable_baselines(Tensor({3, 2}, {1, 0, 0, 1, -1, 0}), Tensor::full({3}, 0.5));
  const Environment& environment = told(
      {{"sees", "Box(0, 9, (2,))"}, {"shows", "np.float32([2, 3])"}, {"does", "MultiBinary(3)"}});
  EXPECT_THAT(first_outputs(file, environment), are_near({0, 2.5, 0, 3.5, 0, -1.5}));
}

}  // namespace
}  // namespace tapewalk
