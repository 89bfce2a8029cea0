#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

void expect_layer_as_pytorch(const std::string& name, Module&& module) {
  SCOPED_TRACE(name);
  const Json expected = read_json("pytorch.json").at("layers").at(name);
  load(module, test_data("pytorch/" + name + ".safetensors"));
  const Tensor input = tensor_of(expected.at("input"));
  EXPECT_EQ(check_module(module, input).message(), "ok");

  Tape tape;
  const Var x = tape.variable(input);
  module(x);
  const Var result = module(x);
  expect_close(result.tensor(), tensor_of(expected.at("training")));
  const Gradients gradients = tape.backward(sum(sin(result)));
  for (const auto& [key, parameter] : module.parameters()) {
    expect_close(gradients[*parameter].tensor(), tensor_of(expected.at("gradients").at(key)), 1e-4);
  }
  if (!expected.at("input_gradient").is_null()) {
    expect_close(gradients[x].tensor(), tensor_of(expected.at("input_gradient")), 1e-4);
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

template <class Layer>
struct Outputs : Module {
  explicit Outputs(Layer inner) : layer(std::move(inner)) {}
  Var forward(Var x) const override { return layer(x); }
  void visit(Visitor& visitor) override { visitor.child("layer", layer); }
  Layer layer;
};

TEST(Layers, ForImagesAndSequencesMatchPyTorch) {
  Random random(0);
  expect_layer_as_pytorch("cnn", Sequential(Conv2d(2, 3, 3, random, {.padding = 1, .bias = false}),
                                            BatchNorm2d(3), MaxPool2d(2), Conv2d(3, 2, 2, random),
                                            Flatten(), Linear(8, 2, random, {.bias = false})));
  expect_layer_as_pytorch("strided", Conv2d(2, 3, 3, random, {.stride = 2, .padding = 2}));
  expect_layer_as_pytorch("pools",
                          Sequential(MaxPool2d(3, {.stride = 2, .padding = 1}),
                                     AvgPool2d(2, {.stride = 1, .padding = 1}), AvgPool2d(2)));
  expect_layer_as_pytorch("lstm", Outputs(LSTM(3, 2, random)));
  expect_layer_as_pytorch("gru", Outputs(GRU(3, 2, random)));
  expect_layer_as_pytorch("attention", CausalSelfAttention(4, 2, random));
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
  EXPECT_NEAR(mean(y * network(x)).item(), 1, 0.03);  // The next mask is independent of this one,
  EXPECT_NEAR(mean(slice(y, 0, 1, 40'000) * slice(y, 0, 0, 39'999)).item(), 1,
              0.03);  // and so is a neighbour.
  network.eval();
  EXPECT_EQ(network(x).tensor(), x.tensor());
}

TEST(Layers, ResidualAddsItsInput) {
  Tape tape;
  EXPECT_THAT(Residual(ReLU())(tape.constant(Tensor::vector({-1, 2}))).tensor(),
              ElementsAre(-1, 4));
  EXPECT_EQ(Residual(Residual(ReLU{}))(tape.constant(1)).item(), 3);
  EXPECT_EQ(Residual(Residual(Residual(ReLU{})))(tape.constant(1)).item(), 4);
  Random random(0);
  Residual<> member(mlp({2, 3, 2}, Activation::relu, random));
  EXPECT_EQ(member.parameters()[0].name, "0.0.weight");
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
  const Var large = tape.constant(orthogonal({301, 301}, random));
  EXPECT_LT(max(abs(matmul(large, transpose(large)) - tape.constant(Tensor::eye(301)))).item(),
            1e-5);
}

}  // namespace
}  // namespace tapewalk
