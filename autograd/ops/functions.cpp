// Functions of one element. Each rule is the incoming gradient times the textbook derivative.

#include <numbers>

#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

// Four derivatives take one pass here where ordinary ops would take several. Each is an op too,
// with a rule of its own.

// g (1 - y^2)
Var tanh_slope(Var g, Var y) {
  return binary("tanh_slope", Binary::tanh_slope, g, y, [=](const Backward& back) {
    return back.input == 0 ? tanh_slope(back.gradient, y) : back.gradient * g * y * -2;
  });
}

// g y (1 - y)
Var sigmoid_slope(Var g, Var y) {
  return binary("sigmoid_slope", Binary::sigmoid_slope, g, y, [=](const Backward& back) {
    return back.input == 0 ? sigmoid_slope(back.gradient, y) : back.gradient * g * (1 - 2 * y);
  });
}

// g (Phi(x) + x phi(x)), with the standard normal's distribution function and density. The
// derivative of that bracket is (2 - x^2) phi(x).
Var gelu_slope(Var g, Var x) {
  return binary("gelu_slope", Binary::gelu_slope, g, x, [=](const Backward& back) {
    if (back.input == 0) return gelu_slope(back.gradient, x);
    const Var density = exp(square(x) / -2) / std::sqrt(2 * std::numbers::pi);
    return back.gradient * g * (2 - square(x)) * density;
  });
}

// g sign(x)
Var times_sign(Var g, Var x) {
  return binary("times_sign", Binary::times_sign, g, x, [=](const Backward& back) {
    return times_sign(back.gradient, back.input == 0 ? x : x.tape().constant(0));
  });
}

}  // namespace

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
