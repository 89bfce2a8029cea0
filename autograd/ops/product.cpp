// The matrix product, where a network does nearly all its work. matmul.cpp brings other shapes
// here.

#include "autograd/ops/product.hpp"

#include "autograd/speed/loops.hpp"

namespace tapewalk::products {

// A factor is {x} for a matrix as it is, or {x, true} for its transpose. The result has a's
// shape, with new lengths for the last two axes, which are numbered -2 and -1.
template <class Lambda>
static Var record_product(kernels::Factor a, kernels::Factor b, Lambda rule) {
  const Shape shape = a.x.shape().with(-2, a.rows()).with(-1, b.columns());
  const auto forward = [&](std::span<Real> c) { kernels::multiply(a, b, c); };
  return record("matmul", shape, {a.x, b.x}, forward, rule);
}

// C = A B. With G = dL/dC: dL/dA = G B^T and dL/dB = A^T G. (A product that is given `back`
// may save time by adding itself to the gradient so far.)
Var times(Var a, Var b) {
  return record_product({a}, {b}, [=](const Backward& back) {
    return back.input == 0 ? times_transposed(back.gradient, b)
                           : transposed_times(back, a, back.gradient);
  });
}

// Those two products, A B^T and A^T B, are ops as well, and the same formula gives their rules.
Var times_transposed(Var a, Var b) {
  return record_product({a}, {b, true}, [=](const Backward& back) {
    return back.input == 0 ? times(back.gradient, b) : transposed_times(back, back.gradient, a);
  });
}

Var transposed_times(Var a, Var b) {
  return record_product({a, true}, {b}, [=](const Backward& back) {
    return back.input == 0 ? times_transposed(b, back.gradient) : times(a, back.gradient);
  });
}

// What linear(x, weight, bias) records for X [rows, in], W [out, in] and b [out]: Y = X W^T + b.
// With G = dL/dY: dL/dX = G W, dL/dW = G^T X, and dL/db is the sum of G's rows.
Var linear_of_rows(Var x, Var weight, Var bias) {
  const auto forward = [&](std::span<Real> y) { kernels::affine(x, weight, bias, y); };
  const auto rule = [=](const Backward& back) {
    if (back.input == 0) return times(back.gradient, weight);
    return back.input == 1 ? transposed_times(back, back.gradient, x) : sum(back.gradient, 0);
  };
  return record("linear", {x.shape()[0], weight.shape()[0]}, {x, weight, bias}, forward, rule);
}

}  // namespace tapewalk::products
