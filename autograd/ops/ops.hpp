#pragma once

// The built-in ops, under NumPy's names. Each can be differentiated any number of times.

#include <vector>

#include "autograd/tape.hpp"

namespace tapewalk {

// arithmetic.cpp. Broadcasting may stretch one operand, never both: [3,2] * [2] is fine, but
// [3,1] * [3] throws, because the [3,3] that NumPy would return is rarely what was meant.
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
inline Var square(Var x) { return x * x; }

// functions.cpp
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
Var pow(Var x, Var exponent);  // For x > 0.

// selection.cpp. Comparisons give 1 or 0 and pass no gradient.
Var operator>(Var a, Var b);
Var equal(Var a, Var b);
Var where(Var condition, Var if_not_zero, Var if_zero);
Var keep_if_positive(Var x, Var test);  // x where test > 0, and 0 elsewhere.
Var minimum(Var a, Var b);
Var maximum(Var a, Var b);
Var clamp(Var x, Real low, Real high);
Var detach(Var x);  // The same numbers, as a constant.

inline Var operator<(Var a, Var b) { return b > a; }
inline Var operator>(Var a, Real b) { return a > a.tape().constant(b); }
inline Var operator<(Var a, Real b) { return a < a.tape().constant(b); }
inline Var minimum(Var a, Real b) { return minimum(a, a.tape().constant(b)); }
inline Var maximum(Var a, Real b) { return maximum(a, a.tape().constant(b)); }

// reductions.cpp. Over an axis, [2,3] becomes [2], or [2,1] with keepdims; over all, a scalar.
enum class Axis { drop, keep };
inline constexpr Axis keepdims = Axis::keep;
Var sum(Var x);
Var sum(Var x, int axis, Axis then = Axis::drop);
Var mean(Var x);
Var mean(Var x, int axis, Axis then = Axis::drop);
Var max(Var x);
Var max(Var x, int axis, Axis then = Axis::drop);
Var logsumexp(Var x);
Var logsumexp(Var x, int axis, Axis then = Axis::drop);
Var softmax(Var x, int axis = -1);
Var log_softmax(Var x, int axis = -1);

// matmul.cpp. Axes before the last two are a batch, and a vector acts as a row or a column.
Var matmul(Var a, Var b);
Var linear(Var x, Var weight, Var bias);  // x [..., in] weight^T [in, out] + bias [out]

// shapes.cpp
Var reshape(Var x, const Shape& shape);
Var transpose(Var x, int axis = -2, int other_axis = -1);  // Swaps two axes.
Var broadcast_to(Var x, const Shape& shape);
Var sum_to(Var x, const Shape& shape);  // Sums over the axes that broadcast_to would stretch.

// indexing.cpp. Indices are whole numbers held in a Var, and get no gradient.
Var slice(Var x, int axis, int begin, int end);
Var concat(const std::vector<Var>& parts, int axis = 0);
Var stack(const std::vector<Var>& parts, int axis = 0);
Var gather(Var x, int axis, Var indices);  // Along axis 1: y[i][j] = x[i][indices[i][j]].
Var take(Var x, Var indices);              // Whole rows: y[i] = x[indices[i]].

}  // namespace tapewalk
