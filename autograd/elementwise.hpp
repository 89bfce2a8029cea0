#pragma once

// An op that treats each element by itself is a function on plain numbers and its derivative. Ours
// and yours are written this way, and are vectorized and split among threads alike. So a function
// must depend on its arguments alone, and should call simd::exp and its kin in place of std::exp.

#include "autograd/broadcast.hpp"
#include "autograd/kernels/loops.hpp"
#include "autograd/kernels/simd_math.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/trace.hpp"

namespace tapewalk {

// The rule of a gradient that was computed by a raw loop, which the tape cannot see inside.
inline auto first_order_only(const char* op) {
  return [op](const Backward& /*back*/) -> Var {
    fail("{} is first-order only: its derivative is a raw loop. Write it with ops", op);
  };
}

// kernels::map, in a trace if the function is too small to point at something that may end.
template <class Function, class... Operands>
TAPEWALK_INLINE void traced_map(const Tape& tape, const Function& function, Operands... operands) {
  if constexpr (sizeof(std::decay_t<Function>) < sizeof(void*)) {
    traced(tape, [=] { kernels::map(function, operands...); });
  } else {
    kernels::map(function, operands...);
  }
}

// y = function(a, b), with broadcasting. Each element of a broadcast operand was used several
// times, and gets the sum of those gradients. So the rule may answer in the result's shape.
template <class Function, class Lambda>
Var elementwise(const char* op, Var a, Var b, const Function& function, Lambda rule) {
  if (a.shape() == b.shape()) {
    const auto forward = [&](std::span<Real> y) {
      traced_map(a.tape(), function, a.place(), b.place(), y);
    };
    return record(op, a.shape(), {a, b}, forward, rule);
  }
  const Shape& shape = common_shape(op, a.shape(), b.shape());
  const auto forward = [&](std::span<Real> y) {
    const LinedUp operands = line_up(a, b, shape);
    traced_map(a.tape(), function, operands.a, operands.b, operands.axis, y);
  };
  if constexpr (std::is_same_v<Lambda, NoGradient>) {
    return record(op, shape, {a, b}, forward, no_gradient);
  } else {
    return record(op, shape, {a, b}, forward, [=](const Backward& back) {
      const Var gradient = rule(back);
      return gradient.is_no_gradient() ? gradient
                                       : sum_to(gradient, (back.input == 0 ? a : b).shape());
    });
  }
}

// y = function(x). The derivative is one of three things:
//   a function from Real to Real   the fastest, but first-order only
//   a function from Var to Var     written with ops, and so good to any order
//   a rule, which takes a Backward
template <class Function, class Derivative>
Var elementwise(const char* op, Var x, const Function& function, Derivative derivative) {
  const auto forward = [&](std::span<Real> y) { traced_map(x.tape(), function, x.place(), y); };
  return record(op, x.shape(), {x}, forward, [=](const Backward& back) {
    if constexpr (std::is_invocable_v<Derivative, Real>) {
      const auto chain_rule = [=](Real dy, Real at) -> Real { return dy * derivative(at); };
      const auto loop = [&](std::span<Real> dx) {
        kernels::map_arrays(chain_rule, dx, back.gradient.values().data(), x.values().data());
      };
      return record("loop", x.shape(), {back.gradient, x}, loop, first_order_only(op));
    } else if constexpr (std::is_invocable_v<Derivative, Var>) {
      return back.gradient * derivative(x);
    } else {
      return derivative(back);
    }
  });
}

}  // namespace tapewalk
