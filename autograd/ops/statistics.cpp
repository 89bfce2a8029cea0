#include <cmath>

#include "autograd/custom.hpp"

namespace tapewalk {
namespace {

// sqrt has an infinite slope at 0. This has slope 0 there, since `where` chooses the number.
Var root_of(Var squares) { return where(squares, sqrt(squares), 0); }

// Each element is in all the sums from its own on, so its gradient is the sum from the other end.
Var running_sum(Var x, int axis, bool is_reversed) {
  const auto forward = [&](std::span<Real> y) {
    const auto [outer, length, inner] = around(x.shape(), axis);
    const Real* from = x.values().data();
    const int step = is_reversed ? -inner : inner;
    for (int i = 0; i < outer && !y.empty(); ++i) {
      int at = (i * length + (is_reversed ? length - 1 : 0)) * inner;
      if (inner == 1) {
        double total = 0;
        for (int j = 0; j < length; ++j, at += step) y[at] = total += from[at];
        continue;
      }
      for (int j = 0; j < length; ++j, at += step) {
        for (int k = at; k < at + inner; ++k) y[k] = from[k] + (j == 0 ? 0 : y[k - step]);
      }
    }
  };
  const auto rule = [=](const Backward& back) {
    return running_sum(back.gradient, axis, !is_reversed);
  };
  return along_axes(record("cumsum", x.shape(), {x}, forward, rule), axis == 0);
}

}  // namespace

Var var(Var x) { return var(x, Axes::all_of(x.shape())); }
Var stddev(Var x) { return root_of(var(x)); }
Var norm(Var x) { return root_of(sum(square(x))); }

Var var(Var x, const Axes& axes, Axis then, int correction) {
  axes.marks("var", x.shape());
  const int count = axes.count(x.shape());
  require(count > correction,
          "var: {} has {} elements to compare, but a correction of {} needs more", x.shape(), count,
          correction);
  const auto deviation = [](auto v, auto centre) { return square(v - centre); };
  const Var squares = formula("squared_deviation", deviation, x, mean(x, axes, keepdims));
  return sum(squares, axes, then) / (count - correction);
}

Var stddev(Var x, const Axes& axes, Axis then, int correction) {
  return root_of(var(x, axes, then, correction));
}

Var norm(Var x, const Axes& axes, Axis then) {
  axes.marks("norm", x.shape());
  return root_of(sum(square(x), axes, then));
}

Var argmax(Var x) { return argmax(reshape(x, {-1}), 0); }

Var argmax(Var x, Integer axis, Axis then) {
  const Shape shape = Axes(axis).reduce("argmax", x.shape(), then);
  const kernels::Around along = around(x.shape(), axis);
  require(along.length > 0, "argmax: {} has nothing to choose from", x.shape());
  const auto forward = [&](std::span<Real> y) {
    kernels::max(x.values(), along, y);
    for (int i = 0; i < std::ssize(y); ++i) {
      const Real* line =
          &x.values()[i / along.inner * along.length * along.inner + i % along.inner];
      int first = 0;
      while (line[first * along.inner] != y[i] && !std::isnan(line[first * along.inner])) ++first;
      y[i] = first;
    }
  };
  return along_axes(record("argmax", shape, {x}, forward, no_gradient),
                    x.shape().position(axis) == 0);
}

Var cumsum(Var x, Integer axis) {
  return running_sum(x, x.shape().position(axis, "cumsum"), false);
}

}  // namespace tapewalk
