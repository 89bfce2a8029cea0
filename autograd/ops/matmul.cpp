// matmul and linear: their shapes are checked, and brought to those that product.cpp takes.

#include "autograd/backward.hpp"
#include "autograd/ops/product.hpp"
#include "autograd/speed/in_place.hpp"
#include "autograd/speed/loops.hpp"

namespace tapewalk {
namespace {

// [..., n] as one matrix of rows.
Var as_rows(Var x) {
  return x.shape().rank() == 2 ? x : reshape(x, Shape{x.shape().without(-1).size(), x.shape()[-1]});
}

// One matrix times each of a batch, as in a convolution.
Var times_each(Var a, Var b) {
  const auto forward = [&](std::span<Real> c) { kernels::multiply({a}, {b}, c); };
  const auto rule = [=](const Backward& back) {
    if (back.input == 1) return times_each(transpose(a), back.gradient);
    return sum_to(products::times_transposed(back.gradient, b), a.shape());
  };
  return record("matmul_each", b.shape().with(-2, a.shape()[0]), {a, b}, forward, rule);
}

}  // namespace

// A weight that is used at every step of a sequence would otherwise cost two new matrices a step.
Var products::transposed_times(const Backward& back, Var a, Var b) {
  const Var weight = a.tape().node(back.result).inputs[back.input];
  if (weight.shape().rank() != 2 || weight.size() < 1024 || !back.so_far->find(weight)) {
    return transposed_times(a, b);
  }
  const auto forward = [&](std::span<Real> c) {
    using kernels::Matrix;
    const int rows = a.shape()[0], m = a.shape()[1], n = b.shape()[1];
    kernels::add_matmul(Matrix::of(a.values().data(), rows, m).transposed(),
                        Matrix::of(b.values().data(), rows, n), {c.data(), n});
  };
  const auto rule = [=](const Backward& next) {
    if (next.input == 0) return next.gradient;
    return next.input == 1 ? times_transposed(b, next.gradient) : times(a, next.gradient);
  };
  return record_in_place("add_matmul", {running_total(back), a, b}, forward, rule);
}

Var linear(Var x, Var weight, Var bias) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  require(in.rank() > 0 && w.rank() == 2 && in[-1] == w[1] && bias.shape() == Shape{w[0]},
          "linear: x [...,in], weight [out,in] and bias [out] do not fit: they are {}, {} and {}",
          in, w, bias.shape());
  const Var y = products::linear_of_rows(as_rows(x), weight, bias);
  return in.rank() == 2 ? y : reshape(y, in.with(-1, w[0]));
}

Var linear(Var x, Var weight) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  require(in.rank() > 0 && w.rank() == 2 && in[-1] == w[1],
          "linear: x [...,in] and weight [out,in] do not fit: they are {} and {}", in, w);
  return reshape(products::times_transposed(as_rows(x), weight), in.with(-1, w[0]));
}

// NumPy's cases, each brought to two batches of matrices.
Var matmul(Var a, Var b) {
  const Shape& left = a.shape();
  const Shape& right = b.shape();
  require(left.rank() > 0 && right.rank() > 0 && left[-1] == right[right.rank() == 1 ? 0 : -2],
          "matmul: {} times {}: the first must have as many columns as the second has rows", left,
          right);
  if (right.rank() == 1) return reshape(matmul(a, reshape(b, {right[0], 1})), left.without(-1));
  if (right.rank() == 2) return reshape(products::times(as_rows(a), b), left.with(-1, right[1]));
  if (left.rank() == 1) return reshape(matmul(as_rows(a), b), right.without(-2));
  if (left.rank() == 2) return times_each(a, b);

  const Shape batch =
      common_shape("matmul's batch", left.without(-1).without(-1), right.without(-1).without(-1));
  const auto batched = [&](Var x) {
    return broadcast_to(x, batch.with_new_axis(-1, x.shape()[-2]).with_new_axis(-1, x.shape()[-1]));
  };
  return products::times(batched(a), batched(b));
}

}  // namespace tapewalk
