#include "autograd/broadcast.hpp"
#include "autograd/kernels/loops.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/trace.hpp"

namespace tapewalk {
namespace {

// An operand of a product, as it is or transposed. The kernel reads either in place.
struct Factor {
  Var x;
  bool is_transposed = false;

  kernels::Matrix first_matrix() const {
    const auto stored = kernels::Matrix::of(x.place().data(), x.shape()[-2], x.shape()[-1]);
    return is_transposed ? stored.transposed() : stored;
  }
};

template <class Lambda>
Var record_product(Factor a, Factor b, Lambda rule);

Var times_transposed(Var a, Var b);  // A B^T
Var transposed_times(Var a, Var b);  // A^T B

// C = A B. With G = dL/dC: dL/dA = G B^T and dL/dB = A^T G.
Var times(Var a, Var b) {
  return record_product({a}, {b}, [=](const Backward& back) {
    return back.input == 0 ? times_transposed(back.gradient, b)
                           : transposed_times(a, back.gradient);
  });
}

// Those two products are ops as well, and the same formula gives their rules.
Var times_transposed(Var a, Var b) {
  return record_product({a}, {b, true}, [=](const Backward& back) {
    return back.input == 0 ? times(back.gradient, b) : transposed_times(back.gradient, a);
  });
}

Var transposed_times(Var a, Var b) {
  return record_product({a, true}, {b}, [=](const Backward& back) {
    return back.input == 0 ? times_transposed(b, back.gradient) : times(a, back.gradient);
  });
}

// One product for each pair of matrices in a batch.
template <class Lambda>
Var record_product(Factor a, Factor b, Lambda rule) {
  const kernels::Matrix left = a.first_matrix();
  const kernels::Matrix right = b.first_matrix();
  const int m = left.rows, k = left.columns, n = right.columns;
  const auto forward = [&](std::span<Real> c) {
    if (std::ssize(c) == m * n) {
      return traced(a.x.tape(), [=] { kernels::matmul(left, right, nullptr, c.data()); });
    }
    if (c.empty()) return;
    kernels::Team(std::ssize(c) / (m * n), std::int64_t{m} * k * n).run([&](kernels::Task task) {
      kernels::Matrix each_left = left, each_right = right;
      each_left.data += task.item * m * k;
      each_right.data += task.item * k * n;
      kernels::matmul(each_left, each_right, nullptr, c.data() + task.item * m * n);
    });
  };
  const Shape shape = a.x.shape().without(-1).with(-1, m).with_new_axis(-1, n);
  return record("matmul", shape, {a.x, b.x}, forward, rule);
}

// [..., n] as one matrix of rows.
Var as_rows(Var x) {
  return x.shape().rank() == 2 ? x : reshape(x, Shape{x.shape().without(-1).size(), x.shape()[-1]});
}

// An x that is not a matrix is treated as one, if the shapes allow.
[[gnu::noinline]] Var linear_of_other_rank(Var x, Var weight, Var bias) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  require(in.rank() > 0 && w.rank() == 2 && in[-1] == w[1] && bias.shape() == Shape{w[0]},
          "linear: x [...,in], weight [out,in] and bias [out] do not fit: they are {}, {} and {}",
          in, w, bias.shape());
  return reshape(linear(as_rows(x), weight, bias), in.with(-1, w[0]));
}

// A trace runs a product many times with the same parameter. A large one gains nothing by a copy.
bool is_worth_preparing(Var weight) {
  const Tape& tape = weight.tape();
  return tape.trace != nullptr && tape.node(weight).source.counter != nullptr &&
         weight.size() <= 1 << 18;
}

}  // namespace

// Y = X W^T + b. With G = dL/dY: dL/dX = G W, dL/dW = G^T X, and dL/db is the sum of G's rows.
Var linear(Var x, Var weight, Var bias) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  const Shape& b = bias.shape();
  if (in.rank() != 2 || w.rank() != 2 || b.rank() != 1 || in[1] != w[1] || b[0] != w[0]) {
    return linear_of_other_rank(x, weight, bias);
  }
  const auto inputs = kernels::Matrix::of(x.place().data(), in[0], in[1]);
  const auto weights = kernels::Matrix::of(weight.place().data(), w[0], w[1]);
  const Real* biases = bias.place().data();
  const auto forward = [&](std::span<Real> y) {
    Tape& tape = x.tape();
    if (is_worth_preparing(weight)) {
      Real* room = tape.scratch(kernels::Product::room_for(weights)).data();
      return traced(tape, kernels::Product(inputs, weights, biases, y.data(), room));
    }
    traced(tape, [=] { kernels::matmul(inputs, weights.transposed(), biases, y.data()); });
  };
  return record("linear", {in[0], w[0]}, {x, weight, bias}, forward, [=](const Backward& back) {
    if (back.input == 0) return times(back.gradient, weight);
    return back.input == 1 ? transposed_times(back.gradient, x) : sum(back.gradient, 0);
  });
}

Var linear(Var x, Var weight) {
  const Shape& in = x.shape();
  const Shape& w = weight.shape();
  require(in.rank() > 0 && w.rank() == 2 && in[-1] == w[1],
          "linear: x [...,in] and weight [out,in] do not fit: they are {} and {}", in, w);
  return reshape(times_transposed(as_rows(x), weight), in.with(-1, w[0]));
}

// NumPy's cases, each brought to two batches of matrices.
Var matmul(Var a, Var b) {
  const Shape& left = a.shape();
  const Shape& right = b.shape();
  require(left.rank() > 0 && right.rank() > 0 && left[-1] == right[right.rank() == 1 ? 0 : -2],
          "matmul: {} times {}: the first must have as many columns as the second has rows", left,
          right);
  if (right.rank() == 1) return reshape(matmul(a, reshape(b, {right[0], 1})), left.without(-1));
  if (right.rank() == 2) return reshape(times(as_rows(a), b), left.with(-1, right[1]));
  if (left.rank() == 1) return reshape(matmul(as_rows(a), b), right.without(-2));

  const Shape batch =
      common_shape("matmul's batch", left.without(-1).without(-1), right.without(-1).without(-1));
  const auto batched = [&](Var x) {
    return broadcast_to(x, batch.with_new_axis(-1, x.shape()[-2]).with_new_axis(-1, x.shape()[-1]));
  };
  return times(batched(a), batched(b));
}

}  // namespace tapewalk
