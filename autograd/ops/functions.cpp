// Functions of one element. Each rule is the incoming gradient times the textbook derivative. Where
// that would take several ops, it is a formula, and so one pass.

#include <numbers>

#include "autograd/elementwise.hpp"
#include "autograd/formula.hpp"

namespace tapewalk {

// dL/dy slope(at), where `at` is the op's input or its result.
template <class Slope>
static Var times_slope(const Backward& back, Var at, Slope slope) {
  return formula(
      "times_slope", [=](auto g, auto v) { return g * slope(v); }, back.gradient, at);
}

Var square(Var x) {
  const auto function = [](Real v) { return v * v; };
  return elementwise("square", x, function, [=](const Backward& back) {
    return times_slope(back, x, [](auto v) { return 2 * v; });
  });
}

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

Var sigmoid(Var x) {
  const auto function = [](Real v) { return simd::sigmoid(v); };
  return elementwise("sigmoid", x, function, [](const Backward& back) {
    return times_slope(back, back.result, [](auto y) { return y * (1 - y); });
  });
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

Var sin(Var x) {
  const auto quick = [](Real v) { return simd::sin(v); };
  const auto slow = [](Real v) { return std::sin(v); };
  const auto slope = [](Var at) { return cos(at); };
  return has_huge_angle(x) ? elementwise("sin", x, slow, slope)
                           : elementwise("sin", x, quick, slope);
}

Var cos(Var x) {
  const auto quick = [](Real v) { return simd::cos(v); };
  const auto slow = [](Real v) { return std::cos(v); };
  const auto slope = [](Var at) { return -sin(at); };
  return has_huge_angle(x) ? elementwise("cos", x, slow, slope)
                           : elementwise("cos", x, quick, slope);
}

// Its slope at 0 is 0.
Var abs(Var x) {
  return formula(
      "abs", [](auto v) { return where(v < 0, -v, relu(v)); }, x);
}

Var erf(Var x) {
  const auto function = [](Real v) { return simd::erf(v); };
  return elementwise("erf", x, function, [=](const Backward& back) {
    return times_slope(back, x, [](auto v) { return simd::erf_slope * exp(-v * v); });
  });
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
