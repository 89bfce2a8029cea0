#pragma once

// The loops that a compiler does not vectorize well by itself, over plain arrays: products, sums
// and rearrangements. Each is written once and compiled for several instruction sets, and Highway
// picks the best when the program starts. The kernels trust their callers about sizes.
// loops.hpp has the elementwise loops, and docs/performance.md explains why all are fast.

#include <cstddef>
#include <span>

#include "base/real.hpp"

namespace tapewalk::kernels {

using In = std::span<const Real>;
using Out = std::span<Real>;

// An array seen around one of its axes: [2,3,4,5] around axis 1 is {2, 3, 20}.
struct Around {
  int outer, length, inner;
};

// x [outer, length, inner] -> y [outer, inner]
void sum(In x, Around axis, Out y);
void max(In x, Around axis, Out y);
void min(In x, Around axis, Out y);
void sum_of_products(In a, In b, Around axis, Out y);

// Along the axis: e^x / sum e^x, or the logarithm of that. For probabilities, y may be x.
enum class Result { probabilities, logarithms };
inline constexpr int most_softmax_columns = 2048;  // The limit of axis.inner.
void softmax(In x, Around axis, Result result, Out y);

// The gradient of x, from that result y and its gradient. For probabilities, dx may be dy.
void softmax_gradient(In y, In dy, Around axis, Result result, Out dx);

// Finite whenever every x[i] is, however large.
double sum_of_squares(In x);

// Rows of a matrix that lie `step` apart.
template <class Number>
struct Rows {
  Number* data;
  std::ptrdiff_t step;
  Number* operator[](std::ptrdiff_t row) const { return data + row * step; }
  operator Rows<const Number>() const { return {data, step}; }
};

// Copies or adds the first `columns` numbers of each row.
void copy_rows(Rows<const Real> from, int rows, int columns, Rows<Real> to);
void add_rows(Rows<const Real> from, int rows, int columns, Rows<Real> to);

// Fills each row of `to`, which has no gaps, with the first number of that row of `from`.
void fill_rows(Rows<const Real> from, int rows, int columns, Real* to);

// from [rows, columns] -> to [columns, rows]
void transpose(Rows<const Real> from, int rows, int columns, Rows<Real> to);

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

// c [m,n] = start + a [m,k] b [k,n]. The start is null for zero, a bias with a step of 0, or c.
void matmul(const Matrix& a, const Matrix& b, Rows<const Real> start, Rows<Real> c);

// c = a b + bias, where c has no gaps and the bias may be null.
inline void matmul(const Matrix& a, const Matrix& b, const Real* bias, Real* c) {
  matmul(a, b, {bias, 0}, {c, b.columns});
}

// c += a b
inline void add_matmul(const Matrix& a, const Matrix& b, Rows<Real> c) {
  matmul(a, b, {c.data, c.step}, c);
}

}  // namespace tapewalk::kernels
