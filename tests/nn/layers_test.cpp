#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

void expect_layer_as_pytorch(const std::string& name, Module&& module) {
  const Json expected = read_json("pytorch.json").at("layers").at(name);
  load(module, test_data("pytorch/" + name + ".safetensors"));
  const Tensor input = tensor_of(expected.at("input"));
  EXPECT_EQ(check_module(module, input).message(), "ok");

  Tape tape;
  const Var x = tape.constant(input);
  module(x);
  const Var result = module(x);
  expect_close(result.tensor(), tensor_of(expected.at("training")));
  const Gradients gradients = tape.backward(sum(sin(result)));
  for (const auto& [key, parameter] : module.parameters()) {
    expect_close(gradients[*parameter].tensor(), tensor_of(expected.at("gradients").at(key)), 1e-4);
  }
  module.eval();
  expect_close(module(x).tensor(), tensor_of(expected.at("evaluation")));
}

TEST(Layers, MatchPyTorch) {
  Random random(0);
  expect_layer_as_pytorch(
      "network", Sequential(Linear(3, 5, random), BatchNorm1d(5), GELU(), Linear(5, 4, random),
                            LayerNorm(4), Sigmoid(), Linear(4, 4, random), ReLU(),
                            Linear(4, 2, random), Tanh(), LogSoftmax()));
  expect_layer_as_pytorch("batch_norm_3d", BatchNorm1d(3));
  expect_layer_as_pytorch("embedding", Embedding(5, 3, random));
}

TEST(Layers, DropoutKeepsTheMeanAndRestsInEvaluation) {
  Random random(0);
  Sequential network(Dropout(0.25, random));
  Tape tape;
  const Var x = tape.variable(Tensor::ones({40'000}));
  const Var y = network(x);
  EXPECT_NEAR(mean(y).item(), 1, 0.015);
  EXPECT_NEAR(mean(y > 0).item(), 0.75, 0.01);
  EXPECT_EQ(tape.backward(sum(y))[x].tensor(), y.tensor());
  network.eval();
  EXPECT_EQ(network(x).tensor(), x.tensor());
}

TEST(Layers, ResidualAddsItsInput) {
  Tape tape;
  EXPECT_THAT(Residual(ReLU())(tape.constant(Tensor::vector({-1, 2}))).tensor(),
              ElementsAre(-1, 4));
  Random random(0);
  EXPECT_THAT(error_of([&] {
                Residual(Linear(2, 1, random))(tape.constant(Tensor::ones({3, 2})));
              }),
              HasSubstr("keep the shape"));
}

TEST(Layers, PrintAsATree) {
  Random random(0);
  const Sequential network(Linear(4, 3, random), Residual(Tanh()));
  EXPECT_EQ(fmt::format("{}", network),
            "Sequential\n  0: Linear  weight [3,4]  bias [3]\n  1: Residual\n    0: Tanh");
}

TEST(Layers, CheckModulePassesRandomNetworks) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Sequential network(Linear(3, 8, random), BatchNorm1d(8), ReLU(),
                       Dropout(seed % 2 * 0.5, random),
                       Residual(Linear(8, 8, random), LayerNorm(8), GELU()), Linear(8, 2, random));
    const std::string before = state_dict(network).serialize();
    EXPECT_EQ(check_module(network, Tensor::normal({5, 3}, random)).message(), "ok") << seed;
    EXPECT_EQ(state_dict(network).serialize(), before);
    EXPECT_TRUE(network.is_training());
  }
}

TEST(Init, HasPyTorchsVariances) {
  Random random(0);
  const auto variance = [](const Tensor& weights) {
    Tape tape;
    return mean(square(tape.constant(weights))).item();
  };
  const Shape shape{300, 50, 2};  // fan_in 100, fan_out 600
  EXPECT_NEAR(variance(xavier_uniform(shape, random)) * 350, 1, 0.03);
  EXPECT_NEAR(variance(xavier_normal(shape, random, 2)) * 350, 4, 0.12);
  EXPECT_NEAR(variance(kaiming_uniform(shape, random)) * 50, 1, 0.03);
  EXPECT_NEAR(variance(kaiming_normal(shape, random)) * 50, 1, 0.03);
  EXPECT_NEAR(variance(Linear(100, 300, random).weight.value()) * 300, 1, 0.03);
}

TEST(Init, OrthogonalWhetherWideOrTall) {
  Random random(0);
  Tape tape;
  const Var wide = tape.constant(orthogonal({2, 7}, random, 3));
  const Var tall = tape.constant(orthogonal({7, 2}, random));
  EXPECT_THAT(matmul(wide, transpose(wide)).tensor(), are_near({9, 0, 0, 9}));
  EXPECT_THAT(matmul(transpose(tall), tall).tensor(), are_near({1, 0, 0, 1}));
}

}  // namespace
}  // namespace tapewalk
