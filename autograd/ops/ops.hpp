#pragma once

// The built-in ops, under NumPy's and PyTorch's names. Each can be differentiated any number of
// times.

#include <vector>

#include "autograd/axes.hpp"
#include "autograd/tape.hpp"

namespace tapewalk {

// arithmetic.cpp. One operand may be broadcast, never both: [3,2] * [2] is fine, but [3,1] * [3]
// throws, because the [3,3] that NumPy would return is rarely what was meant.
Var operator+(Var a, Var b);
Var operator-(Var a, Var b);
Var operator*(Var a, Var b);
Var operator/(Var a, Var b);
Var operator-(Var x);

inline Var operator+(Var a, Real b) { return a + a.tape().constant(b); }
inline Var operator-(Var a, Real b) { return a - a.tape().constant(b); }
inline Var operator*(Var a, Real b) { return a * a.tape().constant(b); }
inline Var operator/(Var a, Real b) { return a / a.tape().constant(b); }
inline Var operator+(Real a, Var b) { return b.tape().constant(a) + b; }
inline Var operator-(Real a, Var b) { return b.tape().constant(a) - b; }
inline Var operator*(Real a, Var b) { return b.tape().constant(a) * b; }
inline Var operator/(Real a, Var b) { return b.tape().constant(a) / b; }

// a += b is a = a + b: the handle moves on to a new node, and the old node stays as it is.
inline Var& operator+=(Var& a, const auto& b) { return a = a + b; }
inline Var& operator-=(Var& a, const auto& b) { return a = a - b; }
inline Var& operator*=(Var& a, const auto& b) { return a = a * b; }
inline Var& operator/=(Var& a, const auto& b) { return a = a / b; }

// functions.cpp
Var square(Var x);
Var exp(Var x);
Var log(Var x);
Var tanh(Var x);
Var relu(Var x);
Var sigmoid(Var x);
Var softplus(Var x);
Var sqrt(Var x);
Var sin(Var x);
Var cos(Var x);
Var abs(Var x);
Var erf(Var x);
Var gelu(Var x);  // x times the chance that a standard normal falls below x.
Var pow(Var x, Real exponent);
Var pow(Var x, Var exponent);

// selection.cpp. Comparisons give 1 or 0 and pass no gradient.
Var operator>(Var a, Var b);
Var operator>=(Var a, Var b);
Var equal(Var a, Var b);
Var where(Var condition, Var if_not_zero, Var if_zero);
Var keep_if_positive(Var x, Var test);  // x where test > 0, and 0 elsewhere.
Var tanh_gradient(Var g, Var y);        // g (1 - y^2), the rule of y = tanh(x).
Var minimum(Var a, Var b);
Var maximum(Var a, Var b);
Var clamp(Var x, Real low, Real high);
Var tril(Var x, Integer diagonal = 0);  // Zeros above that diagonal of the last two axes.
Var detach(Var x);                      // The same numbers, as a constant.

inline Var operator<(Var a, Var b) { return b > a; }
inline Var operator<=(Var a, Var b) { return b >= a; }
inline Var operator>(Var a, Real b) { return a > a.tape().constant(b); }
inline Var operator<(Var a, Real b) { return a < a.tape().constant(b); }
inline Var operator>=(Var a, Real b) { return a >= a.tape().constant(b); }
inline Var operator<=(Var a, Real b) { return a <= a.tape().constant(b); }
inline Var operator>(Real a, Var b) { return b < a; }
inline Var operator<(Real a, Var b) { return b > a; }
inline Var operator>=(Real a, Var b) { return b <= a; }
inline Var operator<=(Real a, Var b) { return b >= a; }
inline Var equal(Var a, Real b) { return equal(a, a.tape().constant(b)); }
inline Var where(Var test, Var a, Real b) { return where(test, a, test.tape().constant(b)); }
inline Var where(Var test, Real a, Var b) { return where(test, test.tape().constant(a), b); }
inline Var where(Var test, Real a, Real b) {
  return where(detach(test), a, test.tape().constant(b));
}
inline Var minimum(Var a, Real b) { return minimum(a, a.tape().constant(b)); }
inline Var maximum(Var a, Real b) { return maximum(a, a.tape().constant(b)); }

// reductions.cpp. Over axis 1, [2,3] becomes [2], or [2,1] with keepdims; over all, a scalar.
// Several axes are written sum(x, {0, 2}).
Var sum(Var x);
Var sum(Var x, const Axes& axes, Axis then = Axis::drop);
Var mean(Var x);
Var mean(Var x, const Axes& axes, Axis then = Axis::drop);
Var max(Var x);
Var max(Var x, const Axes& axes, Axis then = Axis::drop);
Var min(Var x);
Var min(Var x, const Axes& axes, Axis then = Axis::drop);
Var logsumexp(Var x);
Var logsumexp(Var x, const Axes& axes, Axis then = Axis::drop);
Var softmax(Var x, Integer axis = -1);
Var log_softmax(Var x, Integer axis = -1);

// statistics.cpp. The variance divides by the count less the correction, as in PyTorch. stddev is
// PyTorch's std, a name that C++ has taken. It and the Euclidean norm have slope 0 at 0.
Var var(Var x);
Var var(Var x, const Axes& axes, Axis then = Axis::drop, int correction = 1);
Var stddev(Var x);
Var stddev(Var x, const Axes& axes, Axis then = Axis::drop, int correction = 1);
Var norm(Var x);
Var norm(Var x, const Axes& axes, Axis then = Axis::drop);
Var argmax(Var x);  // The first of equals, in row order. It passes no gradient.
Var argmax(Var x, Integer axis, Axis then = Axis::drop);
Var cumsum(Var x, Integer axis);

// matmul.cpp. Axes before the last two are a batch, and a vector acts as a row or a column.
Var matmul(Var a, Var b);
Var linear(Var x, Var weight, Var bias);  // x [..., in] weight^T [in, out] + bias [out]
Var linear(Var x, Var weight);

// shapes.cpp. In braces, one length of reshape may be -1, for whatever is left.
Var reshape(Var x, const Shape& shape);
Var reshape(Var x, std::initializer_list<Integer> lengths);
Var transpose(Var x, Integer axis = -2, Integer other_axis = -1);  // Swaps two axes.
Var permute(Var x, const Axes& order);                             // Axis i is x's order[i].
Var broadcast_to(Var x, const Shape& shape);
Var sum_to(Var x, const Shape& shape);  // Sums over the axes that broadcast_to would repeat.

// slices.cpp
Var slice(Var x, Integer axis, Integer begin, Integer end);
std::vector<Var> split(Var x, Integer length, Integer axis = 0);  // The last may be shorter.
Var concat(std::span<const Var> parts, Integer axis = 0);
Var concat(std::initializer_list<Var> parts, Integer axis = 0);
Var stack(const std::vector<Var>& parts, Integer axis = 0);
Var pad(Var x, Integer axis, Integer before, Integer after, Real value = 0);

// indexing.cpp. Indices are whole numbers held in a Var, and get no gradient.
Var gather(Var x, Integer axis, Var indices);  // Along axis 1: y[i][j] = x[i][indices[i][j]].
Var take(Var x, Var indices);                  // Whole rows: y[i] = x[indices[i]].
Var one_hot(Var indices, Integer classes);     // [...] -> [..., classes]

}  // namespace tapewalk
