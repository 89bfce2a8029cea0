// Functions of one element. Each rule is the incoming gradient times the textbook derivative.

#include <numbers>

#include "autograd/ops/recording.hpp"
#include "autograd/ops/slopes.hpp"

namespace tapewalk {

Var exp(Var x) {
  return unary("exp", Unary::exp, x,
               [](const Backward& back) { return back.gradient * back.result; });
}

Var log(Var x) {
  return unary("log", Unary::log, x, [=](const Backward& back) { return back.gradient / x; });
}

// tanh' = 1 - tanh^2
Var tanh(Var x) {
  return unary("tanh", Unary::tanh, x,
               [](const Backward& back) { return tanh_slope(back.gradient, back.result); });
}

Var relu(Var x) {
  return unary("relu", Unary::relu, x,
               [](const Backward& back) { return keep_if_positive(back.gradient, back.result); });
}

Var sigmoid(Var x) {
  return unary("sigmoid", Unary::sigmoid, x,
               [](const Backward& back) { return sigmoid_slope(back.gradient, back.result); });
}

Var softplus(Var x) {
  return unary("softplus", Unary::softplus, x,
               [=](const Backward& back) { return back.gradient * sigmoid(x); });
}

Var sqrt(Var x) {
  return unary("sqrt", Unary::sqrt, x,
               [](const Backward& back) { return back.gradient / (2 * back.result); });
}

Var sin(Var x) {
  return unary("sin", Unary::sin, x, [=](const Backward& back) { return back.gradient * cos(x); });
}

Var cos(Var x) {
  return unary("cos", Unary::cos, x, [=](const Backward& back) { return back.gradient * -sin(x); });
}

Var abs(Var x) {
  return unary("abs", Unary::abs, x,
               [=](const Backward& back) { return times_sign(back.gradient, x); });
}

// erf' = 2 / sqrt(pi) e^(-x^2)
Var erf(Var x) {
  return unary("erf", Unary::erf, x, [=](const Backward& back) {
    return back.gradient * (2 * std::numbers::inv_sqrtpi) * exp(-square(x));
  });
}

// gelu(x) = x Phi(x), so gelu' = Phi + x phi, where Phi is the standard normal's distribution
// function and phi its density.
Var gelu(Var x) {
  return unary("gelu", Unary::gelu, x,
               [=](const Backward& back) { return gelu_slope(back.gradient, x); });
}

// The exponent 0 is set apart, since 0 x^-1 would be NaN at x = 0.
Var pow(Var x, Real exponent) {
  return record(
      "pow", x.shape(), {x}, [&](std::span<Real> y) { kernels::power(x.values(), exponent, y); },
      [=](const Backward& back) {
        return back.gradient * exponent * pow(x, exponent == 0 ? 0 : exponent - 1);
      });
}

Var pow(Var x, Var exponent) { return exp(exponent * log(x)); }

}  // namespace tapewalk
