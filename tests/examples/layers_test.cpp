// The example layers pass the checker and train, and a planted error in each is located.

#include "examples/conv1d.hpp"
#include "examples/fused_layers.hpp"
#include "examples/gru.hpp"
#include "examples/mish.hpp"
#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace examples {
namespace {

// The fraction of the first error that is left after fitting target(x).
double error_left(Module&& network, const Shape& shape, Var (*target)(Var)) {
  Random random(1);
  const Tensor inputs = Tensor::normal(shape, random);
  EXPECT_EQ(check_module(network, Tensor::normal(shape.with(0, 2), random)).message(), "ok");
  Adam adam(network.parameters(), 0.02);
  Tape tape;
  std::vector<double> errors;
  for (int i = 0; i < 300; ++i) {
    tape.reset();
    const Var x = tape.constant(inputs);
    const Var loss = mse_loss(network(x), target(x));
    errors.push_back(loss.item());
    adam.step(tape.backward(loss));
  }
  return errors.back() / errors.front();
}

TEST(Examples, PassTheCheckerAndTrain) {
  for (int seed = 0; seed < 3; ++seed) {
    Random random(seed);
    const auto total = [](Var x) { return sum(x, 1); };
    EXPECT_LT(
        error_left(Sequential(GruCell(1, 6, random), Linear(6, 1, random)), {32, 4, 1}, total),
        0.02);
    EXPECT_LT(
        error_left(Sequential(Linear(1, 8, random), Mish(), Linear(8, 1, random)), {32, 1}, square),
        0.02);
    const auto difference = [](Var x) { return slice(x, 2, 2, 8) - slice(x, 2, 0, 6); };
    EXPECT_LT(error_left(Conv1d(2, 2, 3, random), {8, 2, 8}, difference), 0.02);
  }
}

TEST(Examples, Conv1dMatchesPyTorch) {
  const Json expected = read_json("pytorch.json").at("layers").at("conv1d");
  Random random(0);
  Conv1d layer(2, 3, 3, random);
  load(layer, test_data("pytorch/conv1d.safetensors"));
  Tape tape;
  expect_close(layer(tape.constant(tensor_of(expected.at("input")))).tensor(),
               tensor_of(expected.at("training")));
}

TEST(Examples, FusedLayersAreWhatOpsGiveAndRightToTheSecondOrder) {
  Random random(0);
  const auto draw = [&](const Shape& shape) { return Tensor::normal(shape, random); };
  const auto expect = [&](Module& layer, const VarFunction& f, const VarFunction& by_ops,
                          const std::vector<Tensor>& inputs) {
    for (const auto& [name, parameter] : layer.parameters()) {
      parameter->edit() = draw(parameter->shape());
    }
    EXPECT_EQ(check_gradients(f, inputs, 2).message(), "ok") << layer;
    const auto on_constants = [&](Tape& tape, const VarFunction& g) {
      std::vector<Var> x(inputs.size());
      std::ranges::transform(inputs, x.begin(), [&](const Tensor& t) { return tape.constant(t); });
      return g(x);
    };
    const auto slopes =
        [&](Tape& tape) {  // Their own slopes are the parameters' second derivatives.
          const Gradients gradients = tape.backward(sum(on_constants(tape, f)));
          Var total = tape.constant(0);
          for (const auto& [name, parameter] : layer.parameters()) {
            total += sum(sin(gradients[*parameter]));
          }
          return total;
        };
    EXPECT_EQ(check_gradients([&](Tape& tape) { return on_constants(tape, f); }, layer.parameters())
                  .message(),
              "ok");
    EXPECT_EQ(check_gradients(slopes, layer.parameters()).message(), "ok") << layer;
    Tape tape;
    expect_close(on_constants(tape, f).tensor(), on_constants(tape, by_ops).tensor());
  };
  using In = const std::vector<Var>&;

  LstmCell cell(3, 2, random);
  const auto step = [&](In x) {
    const auto [hidden, memory] = cell.step(x[0], x[1], x[2]);
    return stack({hidden, memory});
  };
  const auto our_step = [&](In x) {
    const auto [hidden, memory] = LSTM::cell(cell.from_input(x[0]) + cell.from_hidden(x[1]), x[2]);
    return stack({hidden, memory});
  };
  expect(cell, step, our_step, {draw({2, 3}), draw({2, 2}), draw({2, 2})});

  SwiGLU swiglu(3, 2, random);
  const auto swiglu_by_ops = [&](In x) {
    const std::vector<Var> halves = split(swiglu.both(x[0]), 2, 1);
    return halves[0] * sigmoid(halves[0]) * halves[1];
  };
  expect(swiglu, [&](In x) { return swiglu(x[0]); }, swiglu_by_ops, {draw({2, 3})});

  DynamicTanh layer(3);
  const auto layer_by_ops = [&](In x) {
    const auto on_tape = [&](const Parameter& each) { return x[0].tape().parameter(each); };
    return tanh(x[0] * on_tape(layer.alpha)) * on_tape(layer.weight) + on_tape(layer.bias);
  };
  expect(layer, [&](In x) { return layer(x[0]); }, layer_by_ops, {draw({2, 2, 3})});
}

struct ForgetfulGru : GruCell {
  using GruCell::GruCell;
  void visit(Visitor& /*visitor*/) override {}
};

struct MishWithoutChainRule : Module {
  Var forward(Var input) const override {
    const auto gate = [](Real x) { return std::tanh(std::log1p(std::exp(x))); };
    return elementwise(
        "mish", input, [=](Real x) { return x * gate(x); },
        [=](Real x) { return gate(x) + x * (1 - gate(x) * gate(x)); });
  }
};

// Its weight gradient is one term, where it should be the sum of them all.
struct OverwritingConv1d : Conv1d {
  using Conv1d::Conv1d;
  Var forward(Var x) const override {
    const Var w = x.tape().parameter(weight);
    const Var y = conv1d(x, detach(w));
    const auto zeros = [](std::span<Real> result) { std::ranges::fill(result, 0); };
    return y + record("conv1d", y.shape(), {w}, zeros, [=](const Backward& back) {
             return gradient_by_loop(back, [&](std::span<Real> d) {
               for (Real& each : d) each = back.gradient.values()[0] * x.values()[0];
             });
           });
  }
};

TEST(Examples, PlantedErrorsAreLocated) {
  Random random(0);
  const Tensor input = Tensor::normal({2, 2, 5}, random);
  ForgetfulGru gru(5, 3, random);
  EXPECT_THAT(check_module(gru, input).message(),
              HasSubstr("shape [9,5] that visit() does not name"));
  MishWithoutChainRule activation;
  EXPECT_THAT(check_module(activation, input).message(), HasSubstr("input 0, index [0,0,0]"));
  OverwritingConv1d convolution(2, 3, 2, random);
  EXPECT_THAT(check_module(convolution, input).message(), HasSubstr("weight, index [0,0,0]"));
}

}  // namespace
}  // namespace examples
