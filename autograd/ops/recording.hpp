#pragma once

// What the built-in ops share: ways to call record() with a kernel as the forward.

#include <algorithm>

#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {

using kernels::Binary;
using kernels::Unary;

// Whether NumPy's rule takes `from` to `to`: counted from the last axis, each length is equal or 1.
bool stretches_to(const Shape& from, const Shape& to);

// Of two shapes, the one that the other stretches to. Throws if there is none.
const Shape& common_shape(const char* op, const Shape& a, const Shape& b);

// [2,3,4,5] around axis 1 is {2, 3, 20}.
kernels::Around around(const Shape& shape, int axis);

// The numbers of two operands, and the axis along which a kernel must repeat the shorter.
struct Operands {
  std::span<const Real> a, b;
  kernels::Around axis{};
};
Operands line_up(Var a, Var b, const Shape& common);

// The forward of an op that leaves x's numbers as they are.
inline auto copy_of(Var x) {
  return [x](std::span<Real> y) { std::ranges::copy(x.values(), y.begin()); };
}

template <class Lambda>
TAPEWALK_INLINE Var unary(const char* op, Unary kernel, Var x, Lambda rule) {
  const auto forward = [&, values = x.values()](std::span<Real> y) {
    kernels::map(kernel, values, y);
  };
  return record(op, x.shape(), {x}, forward, rule);
}

// Each element of a stretched operand was used several times, and gets the sum of those gradients.
// So the rule itself may return a gradient in the result's shape.
template <class Lambda>
[[gnu::noinline]] Var stretched_binary(const char* op, Binary kernel, Var a, Var b, Lambda rule) {
  const Shape& shape = common_shape(op, a.shape(), b.shape());
  const auto forward = [&, in = line_up(a, b, shape)](std::span<Real> y) {
    kernels::map(kernel, in.a, in.b, in.axis, y);
  };
  if constexpr (std::is_same_v<Lambda, NoGradient>) {
    return record(op, shape, {a, b}, forward, no_gradient);
  } else {
    return record(op, shape, {a, b}, forward, [=](const Backward& back) {
      return sum_to(rule(back), (back.input == 0 ? a : b).shape());
    });
  }
}

template <class Lambda>
TAPEWALK_INLINE Var binary(const char* op, Binary kernel, Var a, Var b, Lambda rule) {
  if (a.shape() != b.shape()) return stretched_binary(op, kernel, a, b, rule);
  const auto forward = [&, left = a.values(), right = b.values()](std::span<Real> y) {
    kernels::map(kernel, left, right, y);
  };
  return record(op, a.shape(), {a, b}, forward, rule);
}

}  // namespace tapewalk
