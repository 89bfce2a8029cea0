#pragma once

// An op that treats each element by itself is a function on plain numbers and its derivative. Ours
// and yours are written this way, and are vectorized and split among threads alike. So a function
// must depend on its arguments alone, and should call simd::exp and its kin in place of std::exp.

#include "autograd/derivative.hpp"
#include "autograd/kernels/simd_math.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/speed/loops.hpp"

namespace tapewalk {

// y = function(x). The derivative is a rule, or the function f', which rule_from makes into one:
// dL/dx = dL/dy f'(x). record(), in tape.hpp, runs `forward` and puts the result on the tape.
template <class Function, class Derivative>
Var elementwise(const char* op, Var x, const Function& function, Derivative derivative) {
  const auto forward = [&](std::span<Real> y) { kernels::each_element(function, x.shape(), y, x); };
  return record(op, x.shape(), {x}, forward, rule_from(derivative, op, x));
}

// y = function(a, b). An operand of a smaller shape is broadcast: repeated to fill the common
// shape. Each of its elements is then used several times, and sum_to adds up those gradients.
template <class Function, class Lambda>
Var elementwise(const char* op, Var a, Var b, const Function& function, Lambda rule) {
  const Shape& shape = common_shape(op, a.shape(), b.shape());
  const auto forward = [&](std::span<Real> y) { kernels::each_element(function, shape, y, a, b); };
  if constexpr (std::is_same_v<Lambda, NoGradient>) {
    return record(op, shape, {a, b}, forward, no_gradient);
  } else {
    return record(op, shape, {a, b}, forward, [=](const Backward& back) {
      const Var gradient = rule(back);
      if (gradient.is_no_gradient() || a.shape() == b.shape()) return gradient;
      return sum_to(gradient, (back.input == 0 ? a : b).shape());
    });
  }
}

}  // namespace tapewalk
