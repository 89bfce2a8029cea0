// binary() records each op, and sums the gradient of an operand that was stretched. A rule calls
// sum_to itself only to do the rest of its work on the smaller shape.

#include "autograd/ops/recording.hpp"

namespace tapewalk {

Var operator+(Var a, Var b) {
  return binary("add", Binary::add, a, b, [](const Backward& back) { return back.gradient; });
}

Var operator-(Var a, Var b) {
  return binary("subtract", Binary::subtract, a, b, [=](const Backward& back) {
    return back.input == 0 ? back.gradient : -sum_to(back.gradient, b.shape());
  });
}

// d(ab)/da = b and d(ab)/db = a
Var operator*(Var a, Var b) {
  return binary("multiply", Binary::multiply, a, b,
                [=](const Backward& back) { return back.gradient * (back.input == 0 ? b : a); });
}

// d(a/b)/da = 1/b and d(a/b)/db = -(a/b)/b
Var operator/(Var a, Var b) {
  return binary("divide", Binary::divide, a, b, [=](const Backward& back) {
    if (back.input == 0) return back.gradient / b;
    return -sum_to(back.gradient * back.result, b.shape()) / b;
  });
}

Var operator-(Var x) {
  return unary("negate", Unary::negate, x, [](const Backward& back) { return -back.gradient; });
}

}  // namespace tapewalk
