// Each op is its name, its operands, its formula on plain numbers, and its rule. elementwise()
// sums the gradient of an operand that was broadcast; a rule calls sum_to itself only to do the
// rest of its work on the smaller shape. sum_to(g, shape) adds g up along the repeated axes.

#include "autograd/elementwise.hpp"

namespace tapewalk {

Var operator+(Var a, Var b) {
  const auto add = [](Real x, Real y) { return x + y; };
  const auto rule = [](const Backward& back) { return back.gradient; };
  return elementwise("add", a, b, add, rule);
}

Var operator-(Var a, Var b) {
  const auto subtract = [](Real x, Real y) { return x - y; };
  const auto rule = [=](const Backward& back) {
    return back.input == 0 ? back.gradient : -sum_to(back.gradient, b.shape());
  };
  return elementwise("subtract", a, b, subtract, rule);
}

// d(ab)/da = b and d(ab)/db = a
Var operator*(Var a, Var b) {
  const auto multiply = [](Real x, Real y) { return x * y; };
  const auto rule = [=](const Backward& back) { return back.gradient * (back.input == 0 ? b : a); };
  return elementwise("multiply", a, b, multiply, rule);
}

// d(a/b)/da = 1/b and d(a/b)/db = -(a/b)/b
Var operator/(Var a, Var b) {
  const auto divide = [](Real x, Real y) { return x / y; };
  const auto rule = [=](const Backward& back) {
    if (back.input == 0) return back.gradient / b;
    return -sum_to(back.gradient * back.result, b.shape()) / b;
  };
  return elementwise("divide", a, b, divide, rule);
}

Var operator-(Var x) {
  const auto negate = [](Real v) { return -v; };
  const auto rule = [](const Backward& back) { return -back.gradient; };
  return elementwise("negate", x, negate, rule);
}

}  // namespace tapewalk
