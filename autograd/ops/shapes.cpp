// Ops that rearrange or repeat elements. Each rule undoes the rearrangement on the gradient.

#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

// The length of an axis counted from the end, where a shape that has no such axis counts as 1.
int length_or_one(const Shape& shape, int axis) { return -axis <= shape.rank() ? shape[axis] : 1; }

// Repeats x, whose axis has length 1, along that axis.
Var repeat(Var x, const Shape& shape, kernels::Around axis) {
  return record(
      "broadcast_to", shape, {x}, [&](std::span<Real> y) { kernels::repeat(x.values(), axis, y); },
      [=](const Backward& back) { return sum_to(back.gradient, x.shape()); });
}

// Swaps an axis with the one after it.
Var swap_with_next(Var x, int axis) {
  const Shape& shape = x.shape();
  const int rows = shape[axis];
  const int columns = shape[axis + 1];
  const int inner = around(shape, axis + 1).inner;
  const auto forward = [&](std::span<Real> y) {
    const Real* from = x.values().data();
    for (int start = 0; start < x.size(); start += rows * columns * inner) {
      if (inner == 1) {
        kernels::transpose(from + start, rows, columns, &y[start]);
        continue;
      }
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) {
          std::copy_n(from + start + (i * columns + j) * inner, inner,
                      &y[start + (j * rows + i) * inner]);
        }
      }
    }
  };
  return record("transpose", shape.without(axis).with_new_axis(axis + 1, rows), {x}, forward,
                [=](const Backward& back) { return swap_with_next(back.gradient, axis); });
}

}  // namespace

bool stretches_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] != to[axis] && from[axis] != 1) return false;
  }
  return true;
}

const Shape& common_shape(const char* op, const Shape& a, const Shape& b) {
  if (stretches_to(b, a)) return a;
  if (stretches_to(a, b)) return b;
  Shape both;
  for (int axis = -std::max(a.rank(), b.rank()); axis < 0; ++axis) {
    const int left = length_or_one(a, axis);
    const int right = length_or_one(b, axis);
    require(left == right || left == 1 || right == 1,
            "{}: shapes {} and {} do not match: from the last axis on, lengths must be equal or 1",
            op, a, b);
    both.append(left == 1 ? right : left);
  }
  fail(
      "{}: shapes {} and {} would both be stretched, to {}. To pair their elements, reshape one to "
      "match the other; if you do mean {}, say so with broadcast_to",
      op, a, b, both, both);
}

kernels::Around around(const Shape& shape, int axis) {
  const int middle = shape.position(axis);
  Shape before;
  Shape after;
  for (int i = 0; i < middle; ++i) before.append(shape[i]);
  for (int i = middle + 1; i < shape.rank(); ++i) after.append(shape[i]);
  return {before.size(), shape[middle], after.size()};
}

// The kernel repeats along one run of neighbouring axes. Anything else, such as [3,1] stretched to
// [2,3,4], is written out first.
Operands line_up(Var a, Var b, const Shape& common) {
  const Shape& shorter = a.shape() == common ? b.shape() : a.shape();
  kernels::Around run{1, 1, 1};
  for (int axis = -common.rank(); axis < 0; ++axis) {
    const bool is_stretched = length_or_one(shorter, axis) != common[axis];
    if (common.size() == 0 || (is_stretched && run.inner > 1)) {
      return {broadcast_to(a, common).values(), broadcast_to(b, common).values()};
    }
    if (is_stretched) {
      run.length *= common[axis];
    } else if (run.length == 1) {  // The run has not begun.
      run.outer *= common[axis];
    } else {
      run.inner *= common[axis];
    }
  }
  return {a.values(), b.values(), run};
}

Var reshape(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(x.size() == shape.size(), "reshape: {} has {} elements, but {} has {}", x.shape(),
          x.size(), shape, shape.size());
  return record("reshape", shape, {x}, copy_of(x),
                [=](const Backward& back) { return reshape(back.gradient, x.shape()); });
}

// Carries the first axis up to the second's place, and then the second down to the first's.
Var transpose(Var x, int axis, int other_axis) {
  const int first = std::min(x.shape().position(axis), x.shape().position(other_axis));
  const int second = std::max(x.shape().position(axis), x.shape().position(other_axis));
  for (int i = first; i < second; ++i) x = swap_with_next(x, i);
  for (int i = second - 2; i >= first; --i) x = swap_with_next(x, i);
  return x;
}

Var broadcast_to(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(stretches_to(x.shape(), shape), "broadcast_to: {} cannot be stretched to {}", x.shape(),
          shape);
  if (x.size() == 1) return repeat(x, shape, {1, shape.size(), 1});
  for (int axis = -1; axis >= -shape.rank(); --axis) {
    const Shape& now = x.shape();
    if (-axis <= now.rank() && now[axis] == shape[axis]) continue;
    const Shape next =
        -axis > now.rank() ? now.with_new_axis(0, shape[axis]) : now.with(axis, shape[axis]);
    x = repeat(x, next, around(next, axis));
  }
  return x;
}

Var sum_to(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(stretches_to(shape, x.shape()), "sum_to: {} cannot be summed to {}", x.shape(), shape);
  if (shape.size() == 1) return reshape(sum(x), shape);
  while (x.shape().rank() > shape.rank()) x = sum(x, 0);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (x.shape()[axis] != shape[axis]) x = sum(x, axis, keepdims);
  }
  return x;
}

}  // namespace tapewalk
