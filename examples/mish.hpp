#pragma once

// An elementwise op: a function and its derivative, as two lambdas on plain numbers. With the
// functions of simd:: in place of std::, both are vectorized.

#include "autograd/custom.hpp"
#include "nn/module.hpp"

namespace examples {

using namespace tapewalk;

// mish(x) = x tanh(softplus(x))
inline Var mish(Var input) {
  const auto gate = [](Real x) { return simd::tanh(simd::softplus(x)); };
  return elementwise(
      "mish", input, [=](Real x) { return x * gate(x); },
      [=](Real x) {
        const Real t = gate(x);
        return t + x * (1 - t * t) * simd::sigmoid(x);
      });
}

struct Mish : Module {
  Var forward(Var x) const override { return mish(x); }
};

}  // namespace examples
