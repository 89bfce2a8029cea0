#pragma once

// A fused op does the work of several ops in fewer trips through memory. It is given twice: as
// loops, for its value and its first derivative, and composed of other ops, which says what it
// means and gives every higher derivative.

#include <functional>
#include <vector>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

using VarFunction = std::function<Var(const std::vector<Var>& inputs)>;

// The two halves of record_fused that are not templates.
std::span<const Var> gradient_and_inputs(const Backward& back);
Var differentiate_gradient(const Backward& back, int input, const VarFunction& composed);

// As record(), but in place of a rule: gradient(back, dx) must write every element of dL/dx for the
// input asked about, and composed(inputs) is the same op again. Both capture by value.
template <class Forward, class Gradient, class Composed>
Var record_fused(const char* op, const Shape& shape, std::initializer_list<Var> inputs,
                 const Forward& forward, Gradient gradient, Composed composed) {
  return record(op, shape, inputs, forward, [=](const Backward& back) {
    const std::span<const Var> used = gradient_and_inputs(back);
    return back.result.tape().record(
        "fused_gradient", used[1 + back.input].shape(), used,
        [&](std::span<Real> dx) { gradient(back, dx); },
        [composed, input = back.input](const Backward& next) {
          return differentiate_gradient(next, input, composed);
        });
  });
}

}  // namespace tapewalk
