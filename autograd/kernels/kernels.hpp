#pragma once

// Every SIMD loop of the library, over plain arrays. Each is written once and compiled for several
// instruction sets, and Highway picks the best when the program starts. The kernels trust their
// callers about sizes. docs/performance.md explains why they are fast.

#include <span>

#include "base/real.hpp"

namespace tapewalk::kernels {

using In = std::span<const Real>;
using Out = std::span<Real>;

enum class Unary {
  negate,
  abs,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  sigmoid,
  relu,
  softplus,
  erf,
  gelu
};

// y[i] = f(x[i])
void map(Unary f, In x, Out y);

enum class Binary {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  greater,           // a > b ? 1 : 0
  equal,             // a == b ? 1 : 0
  step,              // 1 if a > b, 1/2 if a == b, otherwise 0
  keep_if_positive,  // b > 0 ? a : 0
  times_sign,        // a sign(b)
  tanh_slope,        // a (1 - b^2)
  sigmoid_slope,     // a b (1 - b)
  gelu_slope,        // a gelu'(b)
};

// y[i] = f(a[i], b[i]). An operand of one element stands for that element repeated.
void map(Binary f, In a, In b, Out y);

// y[i] = x[i] to the power of `exponent`
void power(In x, Real exponent, Out y);

// An array seen around one of its axes: [2,3,4,5] around axis 1 is {2, 3, 20}.
struct Around {
  int outer, length, inner;
};

// x [outer, length, inner] -> y [outer, inner]
void sum(In x, Around axis, Out y);
void max(In x, Around axis, Out y);

// x [outer, inner] -> y [outer, length, inner]
void repeat(In x, Around axis, Out y);

// The same as map, where the shorter operand is [outer, inner] and is repeated along the axis.
void map(Binary f, In a, In b, Around axis, Out y);

// Of each row of `length` numbers: e^x / sum e^x, or the logarithm of that.
enum class Result { probabilities, logarithms };
void softmax(In x, int length, Result result, Out y);

// Finite whenever every x[i] is, however large.
double sum_of_squares(In x);

// Element (i, j) is data[i * row_step + j * column_step], and one of the steps is 1. Transposing
// moves no data.
struct Matrix {
  const Real* data;
  int rows, columns, row_step, column_step;

  static Matrix of(const Real* data, int rows, int columns) {
    return {data, rows, columns, columns, 1};
  }
  Matrix transposed() const { return {data, columns, rows, column_step, row_step}; }
  Matrix part(int top, int left, int height, int width) const {
    return {data + top * row_step + left * column_step, height, width, row_step, column_step};
  }
};

// c [m,n] = a [m,k] b [k,n] + bias [n], where the bias may be null.
void matmul(const Matrix& a, const Matrix& b, const Real* bias, Real* c);

// x [rows, columns] -> y [columns, rows]
void transpose(const Real* x, int rows, int columns, Real* y);

// The update that Adam, AdamW and RMSprop share. With g = gradient_scale * gradient,
//   m = beta1 m + (1 - beta1) g
//   v = beta2 v + (1 - beta2) g^2
//   w = weight_scale w - rate m / (sqrt(v) root_scale + epsilon)
struct AdaptiveStep {
  double gradient_scale, beta1, beta2, weight_scale, rate, root_scale, epsilon;
};
void adaptive_update(const AdaptiveStep& step, In gradient, Out m, Out v, Out w);

//   v = momentum v + gradient_scale gradient + weight_decay w
//   w = w - rate v
struct MomentumStep {
  double gradient_scale, momentum, weight_decay, rate;
};
void momentum_update(const MomentumStep& step, In gradient, Out v, Out w);

}  // namespace tapewalk::kernels
