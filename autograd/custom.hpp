#pragma once

// All that an op of your own needs: formula, elementwise, record, record_fused and
// gradient_by_loop.

#include <algorithm>

#include "autograd/elementwise.hpp"
#include "autograd/formula.hpp"

namespace tapewalk {

// For a rule to return: the gradient that loop(dx) adds into `dx`, which starts as zeros in the
// shape of the input asked about. The tape cannot see inside a loop, so the op is first-order
// only, and differentiating its gradient throws.
template <class Loop>
Var gradient_by_loop(const Backward& back, const Loop& loop) {
  const Tape& tape = back.result.tape();
  const Var input = tape.node(back.result).inputs[back.input];
  const auto forward = [&](std::span<Real> dx) {
    std::ranges::fill(dx, 0);
    loop(dx);
  };
  return record("loop", input.shape(), {back.gradient, back.result}, forward,
                first_order_only(tape.node(back.result).op));
}

}  // namespace tapewalk
