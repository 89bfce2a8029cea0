// Ops that choose between values. The gradient goes to whichever was chosen.

#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

// 1 where a > b and 0 where a < b. A tie gives a half to each, as in PyTorch.
Var step(Var a, Var b) { return binary("step", Binary::step, a, b, no_gradient); }

}  // namespace

Var operator>(Var a, Var b) { return binary("greater", Binary::greater, a, b, no_gradient); }

Var equal(Var a, Var b) { return binary("equal", Binary::equal, a, b, no_gradient); }

Var detach(Var x) { return record("detach", x.shape(), {x}, copy_of(x), no_gradient); }

// Not a product with 0 or 1, which would turn an infinity that was not chosen into NaN.
Var keep_if_positive(Var x, Var test) {
  return binary("keep_if_positive", Binary::keep_if_positive, x, test, [=](const Backward& back) {
    return keep_if_positive(back.gradient, back.input == 0 ? test : test.tape().constant(0));
  });
}

Var where(Var condition, Var if_not_zero, Var if_zero) {
  const Shape shape = common_shape(
      "where", common_shape("where", condition.shape(), if_not_zero.shape()), if_zero.shape());
  const Var is_zero = broadcast_to(equal(condition, condition.tape().constant(0)), shape);
  return keep_if_positive(if_not_zero, 1 - is_zero) + keep_if_positive(if_zero, is_zero);
}

Var minimum(Var a, Var b) {
  return binary("minimum", Binary::minimum, a, b, [=](const Backward& back) {
    return back.gradient * (back.input == 0 ? step(b, a) : step(a, b));
  });
}

Var maximum(Var a, Var b) {
  return binary("maximum", Binary::maximum, a, b, [=](const Backward& back) {
    return back.gradient * (back.input == 0 ? step(a, b) : step(b, a));
  });
}

Var clamp(Var x, Real low, Real high) {
  require(low <= high, "clamp: low is {}, which is above high, {}", low, high);
  return record(
      "clamp", x.shape(), {x},
      [&](std::span<Real> y) {
        kernels::map(Binary::maximum, x.values(), {&low, 1}, y);
        kernels::map(Binary::minimum, y, {&high, 1}, y);
      },
      [=](const Backward& back) { return keep_if_positive(back.gradient, equal(back.result, x)); });
}

}  // namespace tapewalk
