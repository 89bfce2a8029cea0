#pragma once

// An elementwise op: a function and its derivative, as two lambdas on plain numbers.

#include <cmath>

#include "autograd/custom.hpp"
#include "nn/module.hpp"

namespace examples {

using namespace tapewalk;

// mish(x) = x tanh(softplus(x))
inline Var mish(Var input) {
  const auto gate = [](Real x) { return std::tanh(std::log1p(std::exp(x))); };
  return elementwise(
      "mish", input, [=](Real x) { return x * gate(x); },
      [=](Real x) {
        const Real t = gate(x);
        const Real sigmoid = 1 / (1 + std::exp(-x));
        return t + x * (1 - t * t) * sigmoid;
      });
}

struct Mish : Module {
  Var forward(Var x) const override { return mish(x); }
};

}  // namespace examples
