#pragma once

// A general op, with a forward and a backward that are plain loops.

#include "autograd/custom.hpp"
#include "nn/init.hpp"
#include "nn/module.hpp"

namespace examples {

using namespace tapewalk;

// Calls term(i, j, k) for each term y[i] += x[j] w[k] of y[n,o,t] = sum_c,s x[n,c,t+s] w[o,c,s].
inline void for_each_term(const Shape& x, const Shape& w, const auto& term) {
  const int length = x[2] - w[2] + 1;
  for (int n = 0; n < x[0]; ++n) {
    for (int o = 0; o < w[0]; ++o) {
      for (int c = 0; c < w[1]; ++c) {
        for (int s = 0; s < w[2]; ++s) {
          for (int t = 0; t < length; ++t) {
            term((n * w[0] + o) * length + t, (n * x[1] + c) * x[2] + t + s,
                 (o * w[1] + c) * w[2] + s);
          }
        }
      }
    }
  }
}

// x [batch, in, length] and w [out, in, width] -> [batch, out, length - width + 1]
inline Var conv1d(Var x, Var w) {
  const Shape &xs = x.shape(), &ws = w.shape();
  require(xs.rank() == 3 && xs[1] == ws[1] && xs[2] >= ws[2], "conv1d: {} with {}", xs, ws);
  const auto forward = [&, a = x.values(), b = w.values()](std::span<Real> y) {
    std::ranges::fill(y, 0);
    for_each_term(xs, ws, [&](int i, int j, int k) { y[i] += a[j] * b[k]; });
  };
  const auto rule = [=](const Backward& back) {
    return gradient_by_loop(back, [&](std::span<Real> d) {
      const auto dy = back.gradient.values(), a = x.values(), b = w.values();
      for_each_term(x.shape(), w.shape(), [&](int i, int j, int k) {
        if (back.input == 0) d[j] += dy[i] * b[k];
        if (back.input == 1) d[k] += dy[i] * a[j];
      });
    });
  };
  return record("conv1d", {xs[0], ws[0], xs[2] - ws[2] + 1}, {x, w}, forward, rule);
}

// As torch.nn.Conv1d(inputs, outputs, width, bias=False).
struct Conv1d : Module {
  Conv1d(int inputs, int outputs, int width, Random& random)
      : weight(kaiming_uniform({outputs, inputs, width}, random)) {}

  Var forward(Var x) const override { return conv1d(x, x.tape().parameter(weight)); }
  void visit(Visitor& visitor) override { visitor.parameter("weight", weight); }

  Parameter weight;
};

}  // namespace examples
