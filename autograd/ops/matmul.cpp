#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

// An operand of a product, as it is or transposed. The kernel reads either in place.
struct Factor {
  Var x;
  bool is_transposed = false;

  Factor transposed() const { return {x, !is_transposed}; }
  int rows() const { return x.shape()[is_transposed ? -1 : -2]; }
  int columns() const { return x.shape()[is_transposed ? -2 : -1]; }

  kernels::Matrix matrix(int index) const {
    const Shape& shape = x.shape();
    const Real* data = x.values().data() + index * shape[-2] * shape[-1];
    const auto stored = kernels::Matrix::of(data, shape[-2], shape[-1]);
    return is_transposed ? stored.transposed() : stored;
  }
};

// C = A B for each matrix of a batch. With G = dL/dC: dL/dA = G B^T and dL/dB = A^T G. An operand
// that is stored transposed needs the transpose of that: B G^T, or G^T A.
Var product(Factor a, Factor b) {
  const int size = a.rows() * b.columns();
  return record(
      "matmul", a.x.shape().without(-1).with(-1, a.rows()).with_new_axis(-1, b.columns()),
      {a.x, b.x},
      [&](std::span<Real> c) {
        for (int i = 0; i * size < std::ssize(c); ++i) {
          kernels::matmul(a.matrix(i), b.matrix(i), nullptr, &c[i * size]);
        }
      },
      [=](const Backward& back) {
        const Factor g{back.gradient};
        if (back.input == 0) {
          return a.is_transposed ? product(b, g.transposed()) : product(g, b.transposed());
        }
        return b.is_transposed ? product(g.transposed(), a) : product(a.transposed(), g);
      });
}

// [..., n] as one matrix of rows.
Var as_rows(Var x) { return reshape(x, {x.shape().without(-1).size(), x.shape()[-1]}); }

// An x that is not a matrix is treated as one, if the shapes allow.
[[gnu::noinline]] Var linear_of_other_rank(Var x, Var weight, Var bias) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  require(in.rank() > 0 && w.rank() == 2 && in[-1] == w[1] && bias.shape() == Shape{w[0]},
          "linear: x [...,in], weight [out,in] and bias [out] do not fit: they are {}, {} and {}",
          in, w, bias.shape());
  return reshape(linear(as_rows(x), weight, bias), in.with(-1, w[0]));
}

}  // namespace

Var matmul(Var a, Var b) {
  const Shape& left = a.shape();
  const Shape& right = b.shape();
  require(left.rank() > 0 && right.rank() > 0 && left[-1] == right[right.rank() == 1 ? 0 : -2],
          "matmul: {} times {}: the first must have as many columns as the second has rows", left,
          right);
  if (right.rank() == 1) return reshape(matmul(a, reshape(b, {right[0], 1})), left.without(-1));
  if (right.rank() == 2) return reshape(product({as_rows(a)}, {b}), left.with(-1, right[1]));
  if (left.rank() == 1) return reshape(matmul(as_rows(a), b), right.without(-2));

  const Shape batch =
      common_shape("matmul's batch", left.without(-1).without(-1), right.without(-1).without(-1));
  const auto batched = [&](Var x) {
    return broadcast_to(x, batch.with_new_axis(-1, x.shape()[-2]).with_new_axis(-1, x.shape()[-1]));
  };
  return product({batched(a)}, {batched(b)});
}

// Y = X W^T + b. With G = dL/dY: dL/dX = G W, dL/dW = G^T X, and dL/db is the sum of G's rows.
Var linear(Var x, Var weight, Var bias) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  const Shape& b = bias.shape();
  if (in.rank() != 2 || w.rank() != 2 || b.rank() != 1 || in[1] != w[1] || b[0] != w[0]) {
    return linear_of_other_rank(x, weight, bias);
  }
  const auto inputs = kernels::Matrix::of(x.values().data(), in[0], in[1]);
  const auto weights = kernels::Matrix::of(weight.values().data(), w[0], w[1]).transposed();
  const Real* biases = bias.values().data();
  return record(
      "linear", {in[0], w[0]}, {x, weight, bias},
      [&](std::span<Real> y) { kernels::matmul(inputs, weights, biases, y.data()); },
      [=](const Backward& back) {
        const Factor g{back.gradient};
        if (back.input == 0) return product(g, {weight});
        return back.input == 1 ? product(g.transposed(), {x}) : sum(back.gradient, 0);
      });
}

}  // namespace tapewalk
