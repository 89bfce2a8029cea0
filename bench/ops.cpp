// Every op and layer, forward and backward, on one thread. peers/torch_ops.py has the same list.

#include <benchmark/benchmark.h>

#include "base/parallel.hpp"
#include "examples/conv1d.hpp"
#include "nn/nn.hpp"

namespace tapewalk {
namespace {

// Square matrices x and y, a row, and a whole number below the side for each row.
struct Operands {
  Var x, y, row, labels;
  int side;
};
using Op = std::function<Var(const Operands&)>;

void time_op(benchmark::State& state, const std::function<Op(int, Random&)>& make) {
  const int side = state.range(0);
  Random random(0);
  const Op op = make(side, random);
  const Parameter x(Tensor::uniform({side, side}, 0.1, 2, random));
  const Parameter y(Tensor::uniform({side, side}, 0.1, 2, random));
  const Parameter row(Tensor::uniform({side}, 0.1, 2, random));
  Tensor labels = Tensor::zeros({side});
  for (Real& label : labels) label = random.below(side);
  Tape tape;
  const auto run = [&] {
    tape.reset();
    const Operands in{tape.parameter(x), tape.parameter(y), tape.parameter(row),
                      tape.constant(labels), side};
    const Gradients gradients = tape.backward(sum(op(in)));
    for (const Var leaf : {in.x, in.y, in.row}) {  // A view is written out, as PyTorch's .grad is.
      if (const std::optional<Var> gradient = gradients.find(leaf)) gradient->values();
    }
  };
  with_threads(1, [&] {
    run();
    run();
    for ([[maybe_unused]] auto _ : state) run();
  });
}

void add_maker(const std::string& name, const std::function<Op(int, Random&)>& make) {
  benchmark::RegisterBenchmark(("op/" + name).c_str(), time_op, make)
      ->Arg(16)
      ->Arg(200)
      ->Arg(1000)
      ->MinTime(0.05);
}

void add(const std::string& name, const Op& op) {
  add_maker(name, [op](int /*side*/, Random& /*random*/) { return op; });
}

template <class Make>
void add_layer(const std::string& name, Make make, Var Operands::*input = &Operands::x) {
  add_maker(name, [=](int side, Random& random) -> Op {
    return [input, layer = make(side, random)](const Operands& in) { return layer(in.*input); };
  });
}

// Where PyTorch makes only a view, both also use the result, by multiplying it by 3.
const bool registered = [] {
  using In = const Operands&;
  add("add", [](In in) { return in.x + in.y; });
  add("subtract_row", [](In in) { return in.x - in.row; });
  add("multiply", [](In in) { return in.x * in.y; });
  add("multiply_scalar", [](In in) { return in.x * 3; });
  add("divide", [](In in) { return in.x / in.y; });
  add("pow", [](In in) { return pow(in.x, 1.7); });
  for (const auto& [name, f] :
       std::vector<std::pair<const char*, Var (*)(Var)>>{{"sqrt", sqrt},
                                                         {"exp", exp},
                                                         {"log", log},
                                                         {"sin", sin},
                                                         {"cos", cos},
                                                         {"abs", abs},
                                                         {"tanh", tanh},
                                                         {"sigmoid", sigmoid},
                                                         {"relu", relu},
                                                         {"softplus", softplus},
                                                         {"erf", erf},
                                                         {"mean", mean},
                                                         {"max", max},
                                                         {"min", min},
                                                         {"var", var},
                                                         {"stddev", stddev},
                                                         {"norm", norm}}) {
    add(name, [f = f](In in) { return f(in.x); });
  }
  add("clamp", [](In in) { return clamp(in.x, 0.5, 1.5); });
  add("minimum", [](In in) { return minimum(in.x, in.y); });
  add("maximum", [](In in) { return maximum(in.x, in.y); });
  add("where", [](In in) { return where(in.x > 1, in.x, in.y); });
  add("sum_0", [](In in) { return sum(in.x, 0); });
  add("sum_1", [](In in) { return sum(in.x, 1); });
  add("max_1", [](In in) { return max(in.x, 1); });
  add("logsumexp", [](In in) { return logsumexp(in.x, 1); });
  add("softmax", [](In in) { return softmax(in.x); });
  add("log_softmax", [](In in) { return log_softmax(in.x); });
  add("matmul", [](In in) { return matmul(in.x, in.y); });
  add("batched_matmul", [](In in) {
    const Shape squares{in.x.size() / 64, 8, 8};
    return matmul(reshape(in.x, squares), reshape(in.y, squares));
  });
  add("transpose", [](In in) { return 3 * transpose(in.x); });
  add("reshape", [](In in) { return 3 * reshape(in.x, {-1}); });
  add("broadcast_to", [](In in) { return 3 * broadcast_to(in.row, in.x.shape()); });
  add("slice", [](In in) { return 3 * slice(in.x, 1, 0, in.side / 2); });
  add("concat", [](In in) { return concat({in.x, in.y}, 1); });
  add("stack", [](In in) { return stack({in.x, in.y}); });
  add("gather", [](In in) { return gather(in.x, 1, reshape(in.labels, {in.side, 1})); });
  add("argmax", [](In in) { return argmax(in.x, 1) * in.row; });
  add("cumsum", [](In in) { return cumsum(in.x, 1); });
  add("permute", [](In in) { return 3 * permute(reshape(in.x, {in.side, 4, -1}), {1, 0, 2}); });
  add("split", [](In in) {
    const std::vector<Var> halves = split(in.x, in.side / 2, 1);
    return halves[0] * halves[1];
  });
  add("pad", [](In in) { return pad(in.x, 1, 2, 2); });
  add("tril", [](In in) { return tril(in.x); });
  add("one_hot", [](In in) { return one_hot(in.labels, in.side) * in.x; });
  add("binary_cross_entropy",
      [](In in) { return binary_cross_entropy_with_logits(in.x, in.y > 1); });
  add("MaxPool2d", [](In in) { return MaxPool2d(2)(reshape(in.x, {1, -1, 8, 8})); });
  add("AvgPool2d", [](In in) { return AvgPool2d(2)(reshape(in.x, {1, -1, 8, 8})); });
  add("users_conv1d", [](In in) {
    const Var weight = reshape(slice(reshape(in.y, {-1}), 0, 0, 8 * 8 * 2), {8, 8, 2});
    return examples::conv1d(reshape(in.x, {in.side / 8, 8, in.side}), weight);
  });
  add("mse_loss", [](In in) { return mse_loss(in.x, in.y); });
  add("huber_loss", [](In in) { return huber_loss(in.x, in.y); });
  add("cross_entropy", [](In in) { return cross_entropy(in.x, in.labels); });
  add("users_softsign", [](In in) {
    return elementwise(
        "softsign", in.x, [](Real x) { return x / (1 + std::abs(x)); },
        [](Real x) { return 1 / ((1 + std::abs(x)) * (1 + std::abs(x))); });
  });
  add("users_swish", [](In in) {
    const auto gate = [](Real x) { return 1 / (1 + simd::exp(-x)); };
    return elementwise(
        "swish", in.x, [=](Real x) { return x * gate(x); },
        [=](Real x) {
          const Real s = gate(x);
          return s * (1 + x * (1 - s));
        });
  });
  add("GELU", [](In in) { return GELU()(in.x); });
  add_layer("Linear", [](int side, Random& random) { return Linear(side, side, random); });
  add_layer("LayerNorm", [](int side, Random& /*random*/) { return LayerNorm(side); });
  add_layer("BatchNorm1d", [](int side, Random& /*random*/) { return BatchNorm1d(side); });
  add_layer("Dropout", [](int /*side*/, Random& random) { return Dropout(0.3, random); });
  add_layer(
      "Embedding", [](int side, Random& random) { return Embedding(side, side, random); },
      &Operands::labels);
  return true;
}();

}  // namespace
}  // namespace tapewalk
