#include "autograd/ops/slopes.hpp"

#include <cmath>
#include <numbers>

#include "autograd/ops/recording.hpp"

namespace tapewalk {

// d/dy of g (1 - y^2) is -2 g y
Var tanh_slope(Var g, Var y) {
  return binary("tanh_slope", Binary::tanh_slope, g, y, [=](const Backward& back) {
    return back.input == 0 ? tanh_slope(back.gradient, y) : back.gradient * g * y * -2;
  });
}

// d/dy of g y (1 - y) is g (1 - 2y)
Var sigmoid_slope(Var g, Var y) {
  return binary("sigmoid_slope", Binary::sigmoid_slope, g, y, [=](const Backward& back) {
    return back.input == 0 ? sigmoid_slope(back.gradient, y) : back.gradient * g * (1 - 2 * y);
  });
}

// d/dx of g (Phi(x) + x phi(x)) is g (2 - x^2) phi(x)
Var gelu_slope(Var g, Var x) {
  return binary("gelu_slope", Binary::gelu_slope, g, x, [=](const Backward& back) {
    if (back.input == 0) return gelu_slope(back.gradient, x);
    const Var density = exp(square(x) / -2) / std::sqrt(2 * std::numbers::pi);
    return back.gradient * g * (2 - square(x)) * density;
  });
}

// d/dx of g sign(x) is 0
Var times_sign(Var g, Var x) {
  return binary("times_sign", Binary::times_sign, g, x, [=](const Backward& back) {
    return times_sign(back.gradient, back.input == 0 ? x : x.tape().constant(0));
  });
}

}  // namespace tapewalk
