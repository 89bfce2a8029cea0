// The layers of examples/fused_layers.hpp, forward and backward on one thread, against the same ops
// fused by hand: each keeps what its backward loop needs, and gives all its gradients in that loop.
// "op" is the elementwise part alone, and "layer" has the layer's linear parts too.

#include <benchmark/benchmark.h>

#include "base/parallel.hpp"
#include "examples/fused_layers.hpp"
#include "nn/nn.hpp"

namespace tapewalk {
namespace {

// An op on matrices of `rows` rows, whose results have `width` columns.
class ByHand : public FusedOp {
 protected:
  ByHand(std::span<const Var> x, int chunks)
      : FusedOp("by_hand", x), rows(x[0].shape()[0]), width(x[0].shape()[1] / chunks) {}

  std::vector<Var> composed(const std::vector<Var>& /*x*/) const override { fail("first order"); }
  const Real* input(int i) const { return inputs[i].values().data(); }
  Real* room(int count = 1) const { return tape.scratch(count * rows * width).data(); }

  int rows, width;
  Real* kept = nullptr;
};

struct LstmByHand final : ByHand {
  explicit LstmByHand(std::span<const Var> x) : ByHand(x, 4) {}

  std::pair<Var, Var> forward() {
    const std::ptrdiff_t n = width;
    const Real *gates = input(0), *old = input(1);
    Real *own = kept = room(4), *hidden = room(), *memory = room();
    kernels::for_each(rows, width, [=](auto row, auto j) {
      const auto at = row * n + j, gate = 4 * n * row + j;
      const Real i = simd::sigmoid(gates[gate]), f = simd::sigmoid(gates[gate + n]);
      const Real g = simd::tanh(gates[gate + 2 * n]), o = simd::sigmoid(gates[gate + 3 * n]);
      const Real next = f * old[at] + i * g;
      own[gate] = i, own[gate + n] = f, own[gate + 2 * n] = g, own[gate + 3 * n] = o;
      memory[at] = next;
      hidden[at] = o * simd::tanh(next);
    });
    return {add_result({rows, width}, hidden), add_result({rows, width}, memory)};
  }

  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    const std::ptrdiff_t n = width;
    const Real *own = kept, *old = input(1), *memory = result(1).values().data();
    const Real *d_hidden = dy[0].values().data(), *d_memory = dy[1].values().data();
    kernels::for_each(rows, width, [=, d_gates = dx[0], d_old = dx[1]](auto row, auto j) {
      const auto at = row * n + j, gate = 4 * n * row + j;
      const Real i = own[gate], f = own[gate + n], g = own[gate + 2 * n], o = own[gate + 3 * n];
      const Real seen = simd::tanh(memory[at]);
      const Real d_next = d_memory[at] + d_hidden[at] * o * (1 - seen * seen);
      d_gates[gate] = d_next * g * i * (1 - i);
      d_gates[gate + n] = d_next * old[at] * f * (1 - f);
      d_gates[gate + 2 * n] = d_next * i * (1 - g * g);
      d_gates[gate + 3 * n] = d_hidden[at] * seen * o * (1 - o);
      d_old[at] = d_next * f;
    });
  }
};

struct SwiGluByHand final : ByHand {
  explicit SwiGluByHand(std::span<const Var> x) : ByHand(x, 2) {}

  Var forward() {
    const std::ptrdiff_t n = width;
    Real *s = kept = room(), *y = room();
    kernels::for_each(rows, width, [=, x = input(0)](auto row, auto j) {
      const Real gate = x[2 * n * row + j], open = s[row * n + j] = simd::sigmoid(gate);
      y[row * n + j] = gate * open * x[2 * n * row + n + j];
    });
    return add_result({rows, width}, y);
  }

  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    const std::ptrdiff_t n = width;
    const Real *x = input(0), *s = kept, *g = dy[0].values().data();
    kernels::for_each(rows, width, [=, to = dx[0]](auto row, auto j) {
      const auto at = row * n + j, gate = 2 * n * row + j;
      to[gate] = g[at] * x[gate + n] * s[at] * (1 + x[gate] * (1 - s[at]));
      to[gate + n] = g[at] * x[gate] * s[at];
    });
  }
};

struct DynamicTanhByHand final : ByHand {
  explicit DynamicTanhByHand(std::span<const Var> x) : ByHand(x, 1) {}

  Var forward() {
    const std::ptrdiff_t n = width;
    const Real *x = input(0), a = *input(1), *w = input(2), *b = input(3);
    Real *t = kept = room(), *y = room();
    kernels::for_each(rows, width, [=](auto row, auto j) {
      y[row * n + j] = w[j] * (t[row * n + j] = simd::tanh(a * x[row * n + j])) + b[j];
    });
    return add_result({rows, width}, y);
  }

  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    const std::ptrdiff_t n = width;
    const Real *x = input(0), a = *input(1), *w = input(2), *t = kept, *g = dy[0].values().data();
    const std::span<Real> da = tape.scratch(n);
    for (Real* sums : {da.data(), dx[2], dx[3]}) std::fill_n(sums, n, 0);
    kernels::for_each(rows, width, [=, to = dx[0], dw = dx[2], db = dx[3]](auto row, auto j) {
      const auto at = row * n + j;
      const Real inner = g[at] * w[j] * (1 - t[at] * t[at]);
      to[at] = inner * a;
      da[j] += inner * x[at];
      dw[j] += g[at] * t[at];
      db[j] += g[at];
    });
    kernels::sum(da, {1, width, 1}, {dx[1], 1});
  }
};

template <class Op>
auto by_hand(std::initializer_list<Var> x) {
  return x.begin()->tape().arena.keep(Op(x))->forward();
}

struct Layers {
  Layers(int rows, int width, Random random)
      : lstm(width, width, random),
        swiglu(width, width, random),
        dynamic_tanh(width),
        x(Tensor::normal({rows, width}, random)),
        halves(Tensor::normal({rows, 2 * width}, random)),
        gates(Tensor::normal({rows, 4 * width}, random)),
        weights(Tensor::normal({rows, width}, random)) {}

  // A loss whose gradient is a matrix that is written out, as a later layer's would be.
  Var loss(Tape& tape, const std::string& name, bool is_by_hand) const {
    const Var in = tape.parameter(x), weight = tape.parameter(weights);
    if (name.starts_with("lstm")) {
      const Var all =
          name == "lstm_op" ? tape.parameter(gates) : lstm.from_input(in) + lstm.from_hidden(in);
      const auto [hidden, memory] =
          is_by_hand ? by_hand<LstmByHand>({all, in}) : lstm.cell(all, in);
      return sum(hidden * weight) + sum(memory * weight);
    }
    if (name.starts_with("swiglu")) {
      const Var all = name == "swiglu_op" ? tape.parameter(halves) : swiglu.both(in);
      return sum((is_by_hand ? by_hand<SwiGluByHand>({all}) : swiglu.gated(all)) * weight);
    }
    if (!is_by_hand) return sum(dynamic_tanh(in) * weight);
    return sum(by_hand<DynamicTanhByHand>({in, tape.parameter(dynamic_tanh.alpha),
                                           tape.parameter(dynamic_tanh.weight),
                                           tape.parameter(dynamic_tanh.bias)}) *
               weight);
  }

  examples::LstmCell lstm;
  examples::SwiGLU swiglu;
  examples::DynamicTanh dynamic_tanh;
  Parameter x, halves, gates, weights;
};

void time_formula(benchmark::State& state, const std::string& name, bool is_by_hand) {
  Layers layers(state.range(0), state.range(1), Random(0));
  layers.weights.freeze();
  Tape tape;
  const Gradients ours = tape.backward(layers.loss(tape, name, false));
  const Gradients theirs = tape.backward(layers.loss(tape, name, true));
  for (const Parameter* input :
       {&layers.x, &layers.halves, &layers.gates, &layers.dynamic_tanh.weight}) {
    require(norm(ours[*input] - theirs[*input]).item() <= 1e-4 * norm(ours[*input]).item(),
            "{}: the two gradients differ", name);
  }
  const auto run = [&] {
    tape.reset();
    tape.backward(layers.loss(tape, name, is_by_hand));
  };
  with_threads(1, [&] {
    run();
    for ([[maybe_unused]] auto _ : state) run();
  });
}

const bool formulas_are_registered = [] {
  for (const std::string name :
       {"lstm_op", "lstm_layer", "swiglu_op", "swiglu_layer", "dynamic_tanh"}) {
    for (const bool is_by_hand : {false, true}) {
      const std::string title = "formula/" + name + (is_by_hand ? "/by_hand" : "/formula");
      benchmark::RegisterBenchmark(title.c_str(), time_formula, name, is_by_hand)
          ->Args({32, 64})
          ->Args({100, 50})
          ->Args({1000, 256})
          ->MinTime(0.03);
    }
  }
  return true;
}();

}  // namespace
}  // namespace tapewalk
