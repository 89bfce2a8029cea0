#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

TEST(Losses, MatchPyTorch) {
  const Json file = read_json("pytorch.json");
  const auto expect = [&](const char* name, const std::function<Var(Var, Var)>& f) {
    SCOPED_TRACE(name);
    expect_as_pytorch(file, file.at("losses").at(name), f);
  };
  expect("mse", mse_loss);
  expect("huber", [](Var a, Var b) { return huber_loss(a, b, 0.7); });
  expect("cross_entropy", [](Var a, Var) {
    return cross_entropy(a, a.tape().constant(Tensor({2, 3}, {0, 3, 1, 2, 2, 0})));
  });
  expect("ignored_labels", [](Var a, Var) {
    return cross_entropy(a, a.tape().constant(Tensor({2, 3}, {0, 3, 1, 2, 2, 0})), 2);
  });
  expect("binary",
         [](Var a, Var b) { return binary_cross_entropy_with_logits(3 * a, sigmoid(b)); });
  expect("categorical_entropy", [](Var a, Var) { return Categorical(a).entropy(); });
  expect("gaussian_log_prob", [](Var a, Var b) { return Gaussian(a, tanh(b)).log_prob(a * b); });
  expect("gaussian_entropy", [](Var a, Var b) { return Gaussian(a, b).entropy(); });
}

TEST(Losses, WantEqualShapes) {
  Tape tape;
  const Var column = tape.constant(Tensor::zeros({3, 1}));
  EXPECT_THAT(error_of([&] { mse_loss(column, tape.constant(0)); }), HasSubstr("[3,1]"));
  EXPECT_THAT(error_of([&] { cross_entropy(column, column); }), HasSubstr("[3], not [3,1]"));
}

TEST(Losses, CrossEntropyOfFarApartLogits) {
  Tape tape;
  const Var logits = tape.variable(Tensor::vector({-431, 279, 427}));
  const Var loss = cross_entropy(logits, tape.constant(0));
  EXPECT_EQ(loss.item(), 858);
  EXPECT_THAT(tape.backward(loss)[logits].tensor(), are_near({-1, 0, 1}));
  EXPECT_EQ(cross_entropy(logits, tape.constant(-100)).item(), 0);
  EXPECT_THAT(error_of([&] { cross_entropy(logits, tape.constant(3)); }),
              HasSubstr("cross_entropy: index 3"));
  EXPECT_THAT(error_of([&] { cross_entropy(logits * NAN, tape.constant(0)); }), HasSubstr("NaN"));
  EXPECT_NEAR(binary_cross_entropy_with_logits(logits, logits < 0).item(), 379, 1e-3);
}

TEST(Categorical, AForbiddenActionAddsNoEntropy) {
  Tape tape;
  const Var logits = tape.variable(Tensor::vector({0, std::log(Real{3}), -infinity}));
  const Var entropy = Categorical(logits).entropy();
  EXPECT_NEAR(entropy.item(), 0.562335, 1e-6);
  EXPECT_THAT(tape.backward(entropy)[logits].tensor(), are_near({0.2060, -0.2060, 0}, 1e-4));

  const Tensor none = Tensor::full({2}, -infinity);
  Random random(0);
  EXPECT_THAT(error_of([&] { Categorical(tape.constant(none)).entropy(); }),
              HasSubstr("all -infinity"));
  EXPECT_THAT(error_of([&] { Categorical::pick(none, random); }), HasSubstr("all -infinity"));
}

TEST(Categorical, SamplesInProportion) {
  Tape tape;
  Random random(0);
  const Var logits =
      broadcast_to(log(tape.constant(Tensor::vector({0.2, 0, 0.5, 0.3}))), {50'000, 4});
  std::vector<double> frequencies(4);
  for (const Real action : Categorical(logits).sample(random)) frequencies[action] += 1.0 / 50'000;
  EXPECT_THAT(frequencies, are_near({0.2, 0, 0.5, 0.3}, 0.008));
  EXPECT_EQ(frequencies[1], 0);
}

TEST(Categorical, TheEndsOfTheUniformRangeAvoidImpossibleActions) {
  for (const std::uint64_t last_word : {std::uint64_t{0}, ~std::uint64_t{0}}) {
    Random extreme;
    std::ranges::copy(std::array<std::uint64_t, 4>{0, 0, 0, last_word}, extreme.state().begin());
    ASSERT_EQ(Random(extreme).uniform(), last_word == 0 ? 0 : 1 - 0x1p-53);
    for (int possible = 0; possible < 3; ++possible) {
      Tensor logits = Tensor::full({3}, -infinity);
      logits[possible] = 0;
      Random random = extreme;
      EXPECT_EQ(Categorical::pick(logits, random), possible);
    }
  }
}

TEST(Gaussian, SamplesHaveItsMeanAndDeviation) {
  Tape tape;
  Random random(0);
  const Gaussian gaussian(tape.constant(Tensor::full({40'000, 2}, 3)),
                          log(tape.constant(Tensor::vector({0.5, 2}))));
  const Var samples = tape.constant(gaussian.sample(random));
  EXPECT_THAT(mean(samples, 0).tensor(), are_near({3, 3}, 0.04));
  EXPECT_THAT(sqrt(mean(square(samples - 3), 0)).tensor(), are_near({0.5, 2}, 0.03));
}

}  // namespace
}  // namespace tapewalk
