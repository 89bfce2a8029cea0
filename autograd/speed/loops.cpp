#include "autograd/speed/loops.hpp"

#include "autograd/kernels/product.hpp"

namespace tapewalk::kernels {
namespace {

Matrix first_matrix(Factor factor) {
  const Shape& shape = factor.x.shape();
  const Matrix stored = Matrix::of(factor.x.values().data(), shape[-2], shape[-1]);
  return factor.is_transposed ? stored.transposed() : stored;
}

}  // namespace

void multiply(Factor a, Factor b, Out c) {
  const Matrix left = first_matrix(a), right = first_matrix(b);
  const int m = left.rows, k = left.columns, n = right.columns;
  if (std::ssize(c) == m * n) {
    return traced(a.x.tape(), [=] { matmul(left, right, nullptr, c.data()); });
  }
  if (c.empty()) return;
  Team(std::ssize(c) / (m * n), std::int64_t{m} * k * n).run([&](Task task) {
    Matrix each_left = left, each_right = right;
    if (a.x.shape().rank() > 2) each_left.data += task.item * m * k;
    each_right.data += task.item * k * n;
    matmul(each_left, each_right, nullptr, c.data() + task.item * m * n);
  });
}

// A trace runs a product many times with the same parameter, which is then worth copying into the
// order in which the loop reads it. A large one gains nothing by that.
void affine(Var x, Var weight, Var bias, Out y) {
  Tape& tape = x.tape();
  const Matrix inputs = first_matrix({x}), weights = first_matrix({weight});
  const Real* biases = bias.values().data();
  if (Trace::of(tape) != nullptr && tape.node(weight).source != Version::permanent() &&
      weight.size() <= 1 << 18) {
    Real* room = tape.scratch(PreparedProduct::room_for(weights)).data();
    return traced(tape, PreparedProduct(inputs, weights, biases, y.data(), room));
  }
  traced(tape, [=] { matmul(inputs, weights.transposed(), biases, y.data()); });
}

}  // namespace tapewalk::kernels
