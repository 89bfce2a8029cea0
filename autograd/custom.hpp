#pragma once

// Help for ops whose derivative is easier to write as a loop over numbers than with other ops.

#include <algorithm>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// For a rule to return: the gradient that loop(dx) adds into `dx`, which starts as zeros in the
// shape of the input asked about. The tape cannot see inside a loop, so the op is first-order
// only, and differentiating its gradient throws.
template <class Loop>
Var gradient_by_loop(const Backward& back, const Loop& loop) {
  const Tape& tape = back.result.tape();
  const char* op = tape.node(back.result).op;
  const Var input = tape.var(tape.node(back.result).inputs[back.input]);
  return record(
      "loop", input.shape(), {back.gradient, back.result},
      [&](std::span<Real> dx) {
        std::ranges::fill(dx, 0);
        loop(dx);
      },
      [op](const Backward& /*back*/) -> Var {
        fail("{} is first-order only: its derivative is a raw loop. Write it with ops", op);
      });
}

// An op that applies `function`, from Real to Real, to each element. `derivative` is either from
// Real to Real too (first-order only), or from Var to Var and written with ops (any order).
template <class Function, class Derivative>
Var elementwise(const char* op, Var x, const Function& function, Derivative derivative) {
  return record(
      op, x.shape(), {x},
      [&](std::span<Real> y) { std::ranges::transform(x.values(), y.begin(), function); },
      [=](const Backward& back) {
        if constexpr (std::is_invocable_v<Derivative, Real>) {
          return gradient_by_loop(back, [&](std::span<Real> dx) {
            std::ranges::transform(back.gradient.values(), x.values(), dx.begin(),
                                   [&](Real dy, Real at) { return dy * derivative(at); });
          });
        } else {
          return back.gradient * derivative(x);
        }
      });
}

}  // namespace tapewalk
