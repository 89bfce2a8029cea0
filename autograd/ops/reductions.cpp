#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

Shape reduced(const Shape& shape, int axis, Axis then) {
  return then == Axis::keep ? shape.with(axis, 1) : shape.without(axis);
}

// Copies each element of a reduction's result back over the elements of x that it came from.
Var spread(Var y, Var x, int axis) {
  return broadcast_to(reshape(y, x.shape().with(axis, 1)), x.shape());
}

Var flat(Var x) { return reshape(x, {x.size()}); }

bool is_last(int axis, Var x) { return x.shape().position(axis) == x.shape().rank() - 1; }

// The forward of softmax and log_softmax.
auto softmax_of(Var x, kernels::Result result) {
  require(x.shape()[-1] > 0, "softmax: {} has nothing to choose from along that axis", x.shape());
  return [=](std::span<Real> y) { kernels::softmax(x.values(), x.shape()[-1], result, y); };
}

}  // namespace

// Every term of a sum has derivative 1, so each gets the result's gradient.
Var sum(Var x) {
  return record(
      "sum", {}, {x},
      [&](std::span<Real> y) {
        kernels::sum(x.values(), {1, x.size(), 1}, y);
      },
      [=](const Backward& back) { return broadcast_to(back.gradient, x.shape()); });
}

Var sum(Var x, int axis, Axis then) {
  return record(
      "sum", reduced(x.shape(), axis, then), {x},
      [&](std::span<Real> y) { kernels::sum(x.values(), around(x.shape(), axis), y); },
      [=](const Backward& back) { return spread(back.gradient, x, axis); });
}

Var mean(Var x) { return sum(x) / x.size(); }

Var mean(Var x, int axis, Axis then) { return sum(x, axis, then) / x.shape()[axis]; }

Var max(Var x) { return max(flat(x), 0); }

// The gradient goes to the largest element, and equal ones share it.
Var max(Var x, int axis, Axis then) {
  require(x.shape()[axis] > 0, "max: axis {} of {} is empty", axis, x.shape());
  return record(
      "max", reduced(x.shape(), axis, then), {x},
      [&](std::span<Real> y) { kernels::max(x.values(), around(x.shape(), axis), y); },
      [=](const Backward& back) {
        const Var is_largest = equal(x, spread(back.result, x, axis));
        return is_largest * spread(back.gradient / sum(is_largest, axis, then), x, axis);
      });
}

Var logsumexp(Var x) { return logsumexp(flat(x), 0); }

// Shifting by the largest keeps e^x at most 1. The shift is kept finite, so that a row of
// -infinity gives -infinity and not NaN.
Var logsumexp(Var x, int axis, Axis then) {
  const Real largest = std::numeric_limits<Real>::max();
  const Var shift = clamp(detach(max(x, axis, keepdims)), -largest, largest);
  return reshape(shift + log(sum(exp(x - shift), axis, keepdims)), reduced(x.shape(), axis, then));
}

// y_i = e^x_i / sum_j e^x_j, so dL/dx_i = y_i (g_i - sum_j g_j y_j).
Var softmax(Var x, int axis) {
  if (!is_last(axis, x)) return transpose(softmax(transpose(x, axis, -1)), axis, -1);
  return record("softmax", x.shape(), {x}, softmax_of(x, kernels::Result::probabilities),
                [](const Backward& back) {
                  const Var g = back.gradient, y = back.result;
                  return y * (g - sum(g * y, -1, keepdims));
                });
}

// y_i = x_i - log sum_j e^x_j, so dL/dx_i = g_i - e^y_i sum_j g_j.
Var log_softmax(Var x, int axis) {
  if (!is_last(axis, x)) return transpose(log_softmax(transpose(x, axis, -1)), axis, -1);
  return record("log_softmax", x.shape(), {x}, softmax_of(x, kernels::Result::logarithms),
                [](const Backward& back) {
                  const Var g = back.gradient, y = back.result;
                  return g - exp(y) * sum(g, -1, keepdims);
                });
}

}  // namespace tapewalk
