// Ops that choose between values. The gradient goes to whichever was chosen. Their rules choose
// too: a product with 0 or 1 would turn an infinity that was not chosen into NaN.

#include "autograd/elementwise.hpp"
#include "autograd/formula.hpp"
#include "autograd/speed/in_place.hpp"

namespace tapewalk {

Var operator>(Var a, Var b) {
  const auto function = [](Real x, Real y) -> Real { return x > y ? 1 : 0; };
  return elementwise("greater", a, b, function, no_gradient);
}

Var operator>=(Var a, Var b) {
  const auto function = [](Real x, Real y) -> Real { return x >= y ? 1 : 0; };
  return elementwise("greater_equal", a, b, function, no_gradient);
}

Var equal(Var a, Var b) {
  const auto function = [](Real x, Real y) -> Real { return x == y ? 1 : 0; };
  return elementwise("equal", a, b, function, no_gradient);
}

// A parameter's numbers are copied, so that they outlast the optimizer's step.
Var detach(Var x) {
  if (x.tape().node(x).source == Version::permanent()) {
    return record_view("detach", x.shape(), {x}, no_gradient);
  }
  const auto copy = [&](std::span<Real> y) { std::ranges::copy(x.values(), y.begin()); };
  return record("detach", x.shape(), {x}, copy, no_gradient);
}

Var keep_if_positive(Var x, Var test) {
  const auto function = [](Real v, Real t) { return t > 0 ? v : 0; };
  return elementwise("keep_if_positive", x, test, function, [=](const Backward& back) {
    return back.input == 0 ? keep_if_positive(back.gradient, test) : no_gradient;
  });
}

Var where(Var condition, Var if_not_zero, Var if_zero) {
  const Shape& shape = common_shape(
      "where", common_shape("where", condition.shape(), if_not_zero.shape()), if_zero.shape());
  const auto forward = [&](std::span<Real> y) {
    const auto choose = [](Real test, Real a, Real b) { return test != 0 ? a : b; };
    kernels::each_element(choose, shape, y, condition, if_not_zero, if_zero);
  };
  const auto rule = [=](const Backward& back) -> Var {
    if (back.input == 0) return no_gradient;
    if (back.input == 1) return sum_to(where(condition, back.gradient, 0), if_not_zero.shape());
    return sum_to(where(condition, 0, back.gradient), if_zero.shape());
  };
  return record("where", shape, {condition, if_not_zero, if_zero}, forward, rule);
}

// A tie gives half of the gradient to each, as in PyTorch. A NaN in either operand gives NaN.
Var minimum(Var a, Var b) {
  return formula(
      "minimum", [](auto x, auto y) { return where(x < y, x, where(y < x, y, x / 2 + y / 2)); }, a,
      b);
}

Var maximum(Var a, Var b) {
  return formula(
      "maximum", [](auto x, auto y) { return where(x > y, x, where(y > x, y, x / 2 + y / 2)); }, a,
      b);
}

Var clamp(Var x, Real low, Real high) {
  require(low <= high, "clamp: low is {}, which is above high, {}", low, high);
  return formula(
      "clamp", [=](auto v) { return where(v < low, low, where(v > high, high, v)); }, x);
}

Var tril(Var x, Integer diagonal) {
  const int rows = x.shape()[x.shape().position(-2, "tril")];
  const int columns = x.shape()[-1];
  const auto forward = [&, from = x.values().data()](std::span<Real> y) {
    for (int row = 0; row * columns < std::ssize(y); ++row) {
      const auto kept =
          std::clamp<std::int64_t>(row % rows + std::int64_t{diagonal} + 1, 0, columns);
      std::fill_n(std::copy_n(from + row * columns, kept, y.data() + row * columns), columns - kept,
                  0);
    }
  };
  const auto rule = [=](const Backward& back) { return tril(back.gradient, diagonal); };
  return along_axes(record("tril", x.shape(), {x}, forward, rule), x.shape().rank() == 2);
}

}  // namespace tapewalk
