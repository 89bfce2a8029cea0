// Functions of one element. Each rule is the incoming gradient times the textbook derivative. Where
// that would take several ops, it is one more elementwise op, with a rule of its own.

#include <numbers>

#include "autograd/elementwise.hpp"
#include "autograd/kernels/gelu.hpp"

namespace tapewalk {

Var exp(Var x) {
  const auto function = [](Real v) { return simd::exp(v); };
  const auto rule = [](const Backward& back) { return back.gradient * back.result; };
  return elementwise("exp", x, function, rule);
}

// g / x, but 0 wherever g is. What the result does not use, such as the log(0) of a forbidden
// action, must not give it a NaN.
static Var divide_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) { return dy == 0 ? 0 : dy / v; };
  return elementwise("divide_gradient", g, x, function, [=](const Backward& back) {
    return divide_gradient(back.input == 0 ? back.gradient : -back.gradient * back.result, x);
  });
}

Var log(Var x) {
  const auto function = [](Real v) { return simd::log(v); };
  const auto rule = [=](const Backward& back) { return divide_gradient(back.gradient, x); };
  return elementwise("log", x, function, rule);
}

Var sqrt(Var x) {
  const auto function = [](Real v) { return std::sqrt(v); };
  const auto rule = [](const Backward& back) {
    return divide_gradient(back.gradient, 2 * back.result);
  };
  return elementwise("sqrt", x, function, rule);
}

// tanh' = 1 - tanh^2
Var tanh_gradient(Var g, Var y) {
  const auto function = [](Real dy, Real v) { return dy * (1 - v * v); };
  return elementwise("tanh_gradient", g, y, function, [=](const Backward& back) {
    return back.input == 0 ? tanh_gradient(back.gradient, y) : back.gradient * g * y * -2;
  });
}

Var tanh(Var x) {
  const auto function = [](Real v) { return simd::tanh(v); };
  const auto rule = [](const Backward& back) { return tanh_gradient(back.gradient, back.result); };
  return elementwise("tanh", x, function, rule);
}

Var relu(Var x) {
  const auto function = [](Real v) { return v < 0 ? 0 : v; };
  const auto rule = [](const Backward& back) {
    return keep_if_positive(back.gradient, back.result);
  };
  return elementwise("relu", x, function, rule);
}

// sigmoid' = sigmoid (1 - sigmoid)
static Var sigmoid_gradient(Var g, Var y) {
  const auto function = [](Real dy, Real v) { return dy * v * (1 - v); };
  return elementwise("sigmoid_gradient", g, y, function, [=](const Backward& back) {
    return back.input == 0 ? sigmoid_gradient(back.gradient, y) : back.gradient * g * (1 - 2 * y);
  });
}

Var sigmoid(Var x) {
  const auto function = [](Real v) { return simd::sigmoid(v); };
  const auto rule = [](const Backward& back) {
    return sigmoid_gradient(back.gradient, back.result);
  };
  return elementwise("sigmoid", x, function, rule);
}

Var softplus(Var x) {
  const auto function = [](Real v) { return simd::softplus(v); };
  return elementwise("softplus", x, function, [](Var at) { return sigmoid(at); });
}

// Whether an angle may be past what simd::sin takes. The C library takes any, one at a time.
static bool has_huge_angle(Var x) {
  Trace::give_up(x.tape());
  return !(std::sqrt(kernels::sum_of_squares(x.values())) < simd::largest_angle / 2);
}

static Var sin_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) { return dy * simd::cos(v); };
  return elementwise("sin_gradient", g, x, function, [=](const Backward& back) {
    return back.input == 0 ? sin_gradient(back.gradient, x) : -back.gradient * g * sin(x);
  });
}

Var sin(Var x) {
  const auto function = [](Real v) { return simd::sin(v); };
  const auto rule = [=](const Backward& back) { return sin_gradient(back.gradient, x); };
  if (!has_huge_angle(x)) return elementwise("sin", x, function, rule);
  return elementwise(
      "sin", x, [](Real v) { return std::sin(v); }, [](Var at) { return cos(at); });
}

static Var cos_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) { return -dy * simd::sin(v); };
  return elementwise("cos_gradient", g, x, function, [=](const Backward& back) {
    return back.input == 0 ? cos_gradient(back.gradient, x) : -back.gradient * g * cos(x);
  });
}

Var cos(Var x) {
  const auto function = [](Real v) { return simd::cos(v); };
  const auto rule = [=](const Backward& back) { return cos_gradient(back.gradient, x); };
  if (!has_huge_angle(x)) return elementwise("cos", x, function, rule);
  return elementwise(
      "cos", x, [](Real v) { return std::cos(v); }, [](Var at) { return -sin(at); });
}

// abs' is the sign, and 0 at 0.
static Var abs_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) { return v > 0 ? dy : (v < 0 ? -dy : 0); };
  return elementwise("abs_gradient", g, x, function, [=](const Backward& back) {
    return back.input == 0 ? abs_gradient(back.gradient, x) : no_gradient;
  });
}

Var abs(Var x) {
  const auto function = [](Real v) { return std::abs(v); };
  const auto rule = [=](const Backward& back) { return abs_gradient(back.gradient, x); };
  return elementwise("abs", x, function, rule);
}

// erf' = 2 / sqrt(pi) e^(-x^2)
static Var erf_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) {
    return dy * 2 * std::numbers::inv_sqrtpi_v<Real> * simd::exp_of_negative(-v * v);
  };
  return elementwise("erf_gradient", g, x, function, [=](const Backward& back) {
    return back.input == 0 ? erf_gradient(back.gradient, x) : back.gradient * back.result * x * -2;
  });
}

Var erf(Var x) {
  const auto function = [](Real v) { return simd::erf(v); };
  const auto rule = [=](const Backward& back) { return erf_gradient(back.gradient, x); };
  return elementwise("erf", x, function, rule);
}

// gelu(x) = x Phi(x), where Phi is the standard normal's distribution function and phi its density.
// So gelu' = Phi + x phi, and gelu'' = (2 - x^2) phi.
static Var gelu_gradient(Var g, Var x) {
  const auto function = [](Real dy, Real v) { return dy * simd::gelu_slope(v); };
  return elementwise("gelu_gradient", g, x, function, [=](const Backward& back) {
    if (back.input == 0) return gelu_gradient(back.gradient, x);
    const Var density = exp(square(x) / -2) / std::sqrt(2 * std::numbers::pi);
    return back.gradient * g * (2 - square(x)) * density;
  });
}

Var gelu(Var x) {
  const auto function = [](Real v) { return v * simd::gelu_gate(v); };
  const auto rule = [=](const Backward& back) { return gelu_gradient(back.gradient, x); };
  return elementwise("gelu", x, function, rule);
}

// d/dx = y x^(y-1) and d/dy = x^y log x. Where x and y are 0 the first would be 0 times infinity,
// and where x is the second would; both are 0 there.
Var pow(Var x, Var exponent) {
  const auto function = [](Real v, Real y) { return simd::pow(v, y); };
  return elementwise("pow", x, exponent, function, [=](const Backward& back) {
    if (back.input == 1) return back.gradient * back.result * log(where(x, x, 1));
    const Var is_constant = equal(abs(x) + abs(exponent), 0);
    return back.gradient * exponent * pow(x, where(is_constant, 0, exponent - 1));
  });
}

Var pow(Var x, Real exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return square(x);
  if (exponent == 3) return square(x) * x;
  const auto function = [=](Real v) { return simd::pow(v, exponent); };
  return elementwise("pow", x, function, [=](const Backward& back) {
    return exponent == 0 ? no_gradient : back.gradient * exponent * pow(x, exponent - 1);
  });
}

}  // namespace tapewalk
