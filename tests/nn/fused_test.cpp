// Each fused op against its composed form, at sizes that take several blocks.

#include "autograd/inspect.hpp"
#include "base/parallel.hpp"
#include "nn/gpt.hpp"
#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// A gradient is linear in the gradient g that is given to the result, and the fused rule's own rule
// differentiates the composed form. So d(probe . dx)/dg is the composed form's change along the
// probe, and its product with g must be the fused probe . dx again. Value and slope also agree with
// a central difference.
void expect_as_composed(Module&& module, const Shape& shape) {
  SCOPED_TRACE(module.to_string());
  Random random(1);
  Parameter input(Tensor::normal(shape, random));
  std::vector<NamedParameter> all = module.parameters();
  all.push_back({"the input", &input});
  for (const auto& [name, parameter] : all) {
    Tape tape;
    const Var y = module(tape.parameter(input));
    const Var g = tape.variable(Tensor::normal(y.shape(), random));
    const Tensor probe = Tensor::normal(parameter->shape(), random);
    const Var fused = sum(tape.backward(sum(y * g))[*parameter] * tape.constant(probe));
    const Var change = tape.backward(fused, {g})[g];
    EXPECT_NEAR(sum(change * g).item(), fused.item(), 1e-4 * norm(change).item() + 1e-3) << name;

    const Tensor original = parameter->value();
    const auto moved_by = [&, moved = parameter](Real step) {
      for (int i = 0; i < probe.size(); ++i) moved->edit()[i] = original[i] + step * probe[i];
      return module(tape.constant(input.value()));
    };
    const Var ahead = moved_by(1e-3);
    const Var difference = (ahead - moved_by(-1e-3)) / 2e-3;
    EXPECT_LE(norm(difference - change).item(), 5e-3 * norm(change).item()) << name;
    parameter->edit() = original;
  }
}

TEST(Fused, LayersAreTheSameAsComposed) {
  Random random(0);
  expect_as_composed(LayerNorm(70), {3, 40, 70});
  expect_as_composed(BatchNorm1d(19), {50, 19});
  expect_as_composed(BatchNorm2d(5), {3, 5, 7, 6});
  expect_as_composed(BatchNorm2d(40), {1, 40, 9, 9});
  expect_as_composed(Conv2d(9, 20, 3, random, {.padding = 1}), {13, 9, 17, 19});
  expect_as_composed(Conv2d(3, 4, 4, random, {.stride = 3}), {2, 3, 11, 14});
  expect_as_composed(Conv2d(1, 33, 3, random), {2, 1, 5, 4});
  expect_as_composed(Conv2d(12, 5, 8, random, {.stride = 2}), {2, 12, 33, 37});
  expect_as_composed(CausalSelfAttention(24, 2, random), {3, 75, 24});
  expect_as_composed(CausalSelfAttention(8, 2, random), {2, 270, 8});
  expect_as_composed(LSTM(5, 11, random), {50, 9, 5});
  expect_as_composed(GRU(5, 11, random), {50, 9, 5});
  expect_as_composed(LSTM(2, 3, random), {1, 1, 2});
}

// Keeps one number in 23, as a max-pool's gradient keeps few.
struct Sieve : Module {
  Var forward(Var x) const override {
    Tensor kept = Tensor::zeros(x.shape());
    for (int i = 0; i < kept.size(); i += 23) kept[i] = 1;
    return x * x.tape().constant(kept);
  }
};

TEST(Fused, AConvolutionTakesAGradientThatIsMostlyZeros) {
  Random random(0);
  expect_as_composed(Sequential(Conv2d(9, 20, 3, random), Sieve()), {3, 9, 11, 12});
}

// The result, and the first three derivatives of a loss by the input and by each parameter.
std::vector<Tensor> derivatives_of(Sequential& network, const Tensor& input, bool one_by_one) {
  Tape tape;
  std::vector<Var> wanted{tape.variable(input)};
  Var y = one_by_one ? wanted[0] : network(wanted[0]);
  for (int i = 0; one_by_one && i < network.size(); ++i) y = network[i](y);
  for (const auto& [name, parameter] : network.parameters()) {
    wanted.push_back(tape.parameter(*parameter));
  }
  std::vector<Tensor> all{y.tensor()};
  Var loss = mean(sin(y));
  for (int order = 1; order <= 3; ++order) {
    const Gradients gradients = tape.backward(loss);
    loss = tape.constant(0);
    for (const Var x : wanted) {
      all.push_back(gradients[x].tensor());
      loss = loss + sum(sin(gradients[x] + 1));
    }
  }
  return all;
}

struct DoubledTanh : Tanh {
  Var forward(Var x) const override { return 2 * tanh(x); }
};

TEST(Fused, ASequentialIsItsLayersOneByOne) {
  Random r(0);
  const auto shared = std::make_shared<Linear>(11, 11, r);
  std::vector<Sequential> networks;
  networks.push_back(mlp({5, 70, 19, 2}, Activation::tanh, r));
  networks.push_back(mlp({5, 70, 3, 19, 2}, Activation::relu, r));
  networks.emplace_back(Linear(5, 20, r), ReLU(), Tanh(), Linear(20, 9, r), Linear(9, 12, r),
                        Tanh());
  networks.emplace_back(Linear(5, 20, r), DoubledTanh(), Linear(20, 20, r), Tanh(),
                        Linear(20, 11, r, {.bias = false}), ReLU());
  for (int i = 0; i < 2; ++i) networks.back().add(shared), networks.back().add(Tanh());
  for (Sequential& network : networks) {
    SCOPED_TRACE(network.to_string());
    const Tensor input = Tensor::normal({23, 5}, r);
    const std::vector<Tensor> fused = derivatives_of(network, input, false),
                              plain = derivatives_of(network, input, true);
    for (std::size_t i = 0; i < plain.size(); ++i) expect_close(fused[i], plain[i], 1e-4);
  }
}

TEST(Fused, ASequentialStillNamesWhatGoesWrongInALayer) {
  Random random(0);
  const Sequential unfit(Linear(5, 20, random), Tanh(), Linear(21, 2, random));
  Tape tape;
  const Var x = tape.constant(Tensor::full({30, 5}, std::numeric_limits<Real>::max()));
  EXPECT_THAT(error_of([&] { unfit(x); }), HasSubstr("in layer 2, Linear"));
  EXPECT_THAT(to_table(tape), HasSubstr("tanh"));
  EXPECT_THAT(error_of([&] { tape.var(3).values(); }), HasSubstr("Call its layers one by one"));
  tape.trap_non_finite();
  EXPECT_THAT(error_of([&] { unfit(x); }), HasSubstr("in layer 0, Linear: linear"));
}

TEST(Fused, LayersHaveRightSecondDerivatives) {
  Random random(0);
  const auto expect = [&](const Module& module, const Shape& shape) {
    const auto f = [&](const std::vector<Var>& x) { return module(x[0]); };
    EXPECT_EQ(check_gradients(f, {Tensor::normal(shape, random)}, 2).message(), "ok") << module;
  };
  expect(LayerNorm(4), {2, 4});
  expect(BatchNorm1d(2), {4, 2});
  expect(Sequential(Conv2d(1, 2, 2, random), Tanh(), MaxPool2d(2)), {1, 1, 3, 3});
  expect(CausalSelfAttention(4, 2, random), {1, 3, 4});
  expect(LSTM(2, 2, random), {1, 3, 2});
  expect(GRU(2, 2, random), {1, 3, 2});
  const auto loss = [](const std::vector<Var>& x) {
    return cross_entropy(x[0], x[0].tape().constant(Tensor::vector({1, -100, 0})));
  };
  const auto binary = [](const std::vector<Var>& x) {
    return binary_cross_entropy_with_logits(x[0], sigmoid(x[1]));
  };
  EXPECT_EQ(check_gradients(binary, {Tensor::vector({0, 2}), Tensor::vector({1, -1})}, 2).message(),
            "ok");
  EXPECT_EQ(check_gradients(loss, {Tensor::normal({3, 4}, random)}, 3).message(), "ok");
}

TEST(Fused, ThreadsChangeNoBit) {
  Random random(0);
  const auto expect = [&](Module&& module, const Shape& shape) {
    const Tensor input = Tensor::normal(shape, random);
    const auto gradients_with = [&](int threads) {
      std::vector<Tensor> all;
      with_threads(threads, [&] {
        Tape tape;
        const Var x = tape.variable(input);
        const Gradients gradients = tape.backward(sum(sin(module(x))));
        all.push_back(gradients[x].tensor());
        for (const auto& [name, parameter] : module.parameters()) {
          all.push_back(gradients[*parameter].tensor());
        }
      });
      return all;
    };
    EXPECT_TRUE(gradients_with(1) == gradients_with(2)) << module;
  };
  expect(Conv2d(9, 20, 3, random), {23, 9, 17, 19});
  expect(Conv2d(9, 40, 4, random, {.stride = 2}), {23, 9, 17, 19});
  expect(mlp({7, 150, 140, 3}, Activation::tanh, random), {700, 7});
  expect(mlp({7, 150, 140, 3}, Activation::relu, random), {700, 7});
  expect(CausalSelfAttention(24, 2, random), {13, 75, 24});
}

TEST(Recurrent, ASequenceInTwoPartsIsTheSameAsWhole) {
  Random random(0);
  LSTM lstm(3, 4, random);
  const GRU gru(3, 4, random);
  Tape tape;
  const Var x = tape.variable(Tensor::normal({2, 5, 3}, random));
  const Var zeros = tape.constant(Tensor::zeros({2, 4}));
  Var hidden = zeros, memory = zeros, gru_hidden = zeros;
  std::vector<Var> parts;
  for (const Var part : split(x, 3, 1)) {
    parts.push_back(lstm.resume(part, hidden, memory) + gru.resume(part, gru_hidden));
  }
  const Var whole = lstm(x) + gru(x);
  expect_close(concat(parts, 1).tensor(), whole.tensor());
  const Gradients of_parts = tape.backward(sum(sin(concat(parts, 1))));
  const Gradients of_whole = tape.backward(sum(sin(whole)));
  expect_close(of_parts[x].tensor(), of_whole[x].tensor());
  expect_close(of_parts[lstm.weight_hh].tensor(), of_whole[lstm.weight_hh].tensor());
}

TEST(Recurrent, PackedSequencesAreTheSameAsEachAlone) {
  Random random(0);
  const auto expect = [&](Recurrent&& layer, int parts) {
    std::vector<int> sizes(9, 70);  // 70 sequences, of which 40 have 12 steps and one has 13.
    sizes.insert(sizes.end(), {40, 40, 40, 1});
    Tape tape;
    const Var x = tape.variable(Tensor::normal({751, 3}, random));
    std::vector<Var> state(parts, tape.constant(Tensor::zeros({70, 5})));
    const Var packed = layer.packed(x, sizes, state);
    Var total = sum(sin(state[0])), expected = tape.constant(0);
    for (const int sequence : {0, 1, 39, 40, 69}) {
      std::vector<int> rows;
      for (int t = 0, first = 0; t < 13 && sequence < sizes[t]; first += sizes[t++]) {
        rows.push_back(first + sequence);
      }
      const Var own = tape.constant(Tensor::vector(rows));
      const Var alone = reshape(layer(reshape(take(x, own), {1, -1, 3})), {-1, 5});
      expect_close(take(packed, own).tensor(), alone.tensor());
      total += sum(sin(take(packed, own)));
      expected += sum(sin(alone)) +
                  (sequence == 0) * sum(sin(slice(alone, 0, rows.size() - 1, rows.size())));
    }
    const Gradients of_packed = tape.backward(total), of_alone = tape.backward(expected);
    expect_close(of_packed[x].tensor(), of_alone[x].tensor());
    for (const auto& [name, parameter] : layer.parameters()) {
      expect_close(of_packed[*parameter].tensor(), of_alone[*parameter].tensor(), 1e-4);
    }
    const auto f = [&](const std::vector<Var>& in) {
      std::vector<Var> last(in.begin() + 1, in.begin() + 1 + parts);
      const Var hiddens = layer.packed(in[0], std::array{2, 1, 1}, last);
      return concat({hiddens, last.back()});
    };
    const Tensor first = Tensor::normal({2, 5}, random);
    EXPECT_EQ(check_gradients(f, {Tensor::normal({4, 3}, random), first, first}, 2).message(),
              "ok");
    EXPECT_THAT(error_of([&] { layer.packed(x, std::array{1, 750}, state); }), HasSubstr("grow"));
  };
  expect(LSTM(3, 5, random), 2);
  expect(GRU(3, 5, random), 1);
}

TEST(Gpt, SamplingWithACacheGivesTheSameLogits) {
  Random random(0);
  GPT gpt({.tokens = 7, .context = 40, .width = 8, .heads = 2}, random);
  Tensor text = Tensor::zeros({3, 40});
  for (Real& token : text) token = random.below(7);
  Tape tape;
  const Var tokens = tape.constant(text);
  const Var whole = gpt(tokens);
  GPT::Cache cache;
  int begin = 0;
  for (const int end : {3, 4, 39, 40}) {
    const Var next = gpt.extend(slice(tokens, 1, std::exchange(begin, end), end), cache);
    expect_close(next.tensor(), reshape(slice(whole, 1, end - 1, end), {3, 7}).tensor(), 1e-4);
    EXPECT_THAT(error_of([&] { tape.backward(sum(next)); }), HasSubstr("with a cache"));
  }
  EXPECT_THAT(error_of([&] { gpt.extend(slice(tokens, 1, 0, 1), cache); }),
              HasSubstr("context of 40"));
  EXPECT_THAT(error_of([&] { CausalSelfAttention(10, 4, random); }), HasSubstr("do not divide"));
}

TEST(Gpt, PassesTheChecker) {
  Random random(0);
  GPT gpt({.tokens = 3, .context = 3, .width = 4, .heads = 2, .blocks = 1}, random);
  EXPECT_EQ(check_module(gpt, Tensor({2, 3}, {0, 2, 1, 1, 1, 0})).message(), "ok");
}

}  // namespace
}  // namespace tapewalk
