#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// A step on a loss whose gradient is `gradient`.
double step_with(Optimizer& optimizer, const Tensor& gradient, double max_norm = infinity) {
  Tape tape;
  return optimizer.step(
      tape.backward(sum(tape.parameter(*optimizer.slots()[0].parameter) * tape.constant(gradient))),
      max_norm);
}

TEST(Optimizers, MatchPyTorch) {
  const Json file = read_json("pytorch.json");
  Parameter w(tensor_of(file.at("x")));
  const std::vector<NamedParameter> all{{"w", &w}};
  const auto expect = [&](const char* name, Optimizer&& optimizer, double max_norm = infinity) {
    SCOPED_TRACE(name);
    w.edit() = tensor_of(file.at("x"));
    for (int i = 0; i < 25; ++i) {
      Tape tape;
      optimizer.step(tape.backward(sum(sin(3 * tape.parameter(w)))), max_norm);
    }
    expect_close(w.value(), tensor_of(file.at("optimizers").at(name)), 3e-5);
  };
  expect("sgd", SGD(all, 0.05));
  expect("momentum", SGD(all, 0.01, {.momentum = 0.9, .weight_decay = 0.1}));
  expect("adam", Adam(all, 0.05));
  expect("adamw", AdamW(all, 0.05, 0.2, {.beta1 = 0.8, .beta2 = 0.9}));
  expect("rmsprop", RMSprop(all, 0.01));
  expect("clipped_sgd", SGD(all, 0.05), 2);
}

TEST(Optimizers, SchedulesMatchPyTorch) {
  const Json expected = read_json("pytorch.json").at("schedules");
  for (int step = 0; step <= 10; ++step) {
    EXPECT_NEAR(linear_decay(step, 10), expected["linear"][step], 1e-9);
    EXPECT_NEAR(cosine_decay(step, 10), expected["cosine"][step], 1e-9);
    EXPECT_NEAR(step_decay(step, 3, 0.5), expected["step"][step], 1e-9);
  }
}

TEST(Optimizers, AdamAddsEpsilonAfterTheRoot) {
  Parameter w(Tensor::ones({2}));
  Adam adam({{"w", &w}}, 0.1);
  step_with(adam, Tensor::vector({1, 1e-8}));
  EXPECT_THAT(w.value(), are_near({0.9, 0.95}));
  step_with(adam, Tensor::vector({1, 1e-8}));
  EXPECT_THAT(w.value(), are_near({0.8, 0.9}));
}

TEST(Optimizers, MomentsNeverBecomeSubnormal) {
  Parameter w(Tensor::ones({1}));
  Adam adam({{"w", &w}}, 0.1, {.beta1 = 0.6, .beta2 = 0.6});
  for (int i = 0; i <= 2000; ++i) {
    step_with(adam, Tensor::full({1}, i == 0));
    ASSERT_NE(std::fpclassify(adam.slots()[0].first_moment[0]), FP_SUBNORMAL);
    ASSERT_NE(std::fpclassify(adam.slots()[0].second_moment[0]), FP_SUBNORMAL);
  }
}

TEST(Optimizers, ALayerUsedTwiceIsListedAndMovedOnce) {
  Random random(0);
  const auto layer = std::make_shared<Linear>(1, 1, random);
  layer->weight.edit()[0] = 2;
  layer->bias.edit()[0] = 0;
  Sequential twice;
  twice.add(layer);
  twice.add(layer);
  EXPECT_EQ(twice.parameters().size(), 2);
  Tape tape;
  SGD(twice.parameters(), 0.1).step(tape.backward(twice(tape.constant(Tensor::ones({1})))));
  EXPECT_NEAR(layer->weight.value()[0], 1.6, 1e-6);
}

TEST(Optimizers, ClippingSurvivesAHugeGradient) {
  Parameter w(Tensor::zeros({2}));
  SGD sgd({{"w", &w}}, 1);
  EXPECT_NEAR(step_with(sgd, Tensor::vector({3e20, 4e20}), 1) / 5e20, 1, 1e-6);
  EXPECT_THAT(w.value(), are_near({-0.6, -0.8}));
  EXPECT_THAT(error_of([&] { step_with(sgd, Tensor::ones({2}), -1); }), HasSubstr("above 0"));
}

TEST(Optimizers, ANanGradientChangesNothing) {
  Parameter good(Tensor::ones({}));
  Parameter bad(Tensor::ones({}));
  Adam adam({{"good", &good}, {"bad", &bad}});
  Tape tape;
  const Gradients gradients = tape.backward(tape.parameter(good) + tape.parameter(bad) * NAN);
  EXPECT_THAT(error_of([&] { adam.step(gradients); }), HasSubstr("gradient of bad"));
  for (const Optimizer::Slot& slot : adam.slots()) {
    EXPECT_EQ(slot.parameter->value()[0], 1);
    EXPECT_EQ(slot.first_moment[0] + slot.second_moment[0] + slot.steps, 0);
  }
}

TEST(Optimizers, AccumulatedPartsMakeOneStep) {
  Parameter w(Tensor::zeros({}));
  Parameter unused(Tensor::ones({}));
  SGD sgd({{"w", &w}, {"unused", &unused}}, 1, {.weight_decay = 0.5});
  for (const Real part : {1, 2}) {
    Tape tape;
    const Gradients gradients = tape.backward(tape.parameter(w) * part);
    EXPECT_EQ(gradient_norm(gradients, {{"w", &w}}), part);
    sgd.accumulate(gradients);
  }
  EXPECT_EQ(step_with(sgd, Tensor::full({}, 4)), 7);
  EXPECT_EQ(w.value()[0], -7);
  EXPECT_EQ(unused.value()[0], 1);
  EXPECT_EQ(step_with(sgd, Tensor::full({}, 4)), 4);
}

}  // namespace
}  // namespace tapewalk
