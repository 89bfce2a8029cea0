#include "autograd/broadcast.hpp"

#include <algorithm>

#include "autograd/layout.hpp"

namespace tapewalk {
namespace {

// The length of an axis counted from the end, where a shape that has no such axis counts as 1.
int length_or_one(const Shape& shape, int axis) { return -axis <= shape.rank() ? shape[axis] : 1; }

}  // namespace

bool broadcasts_to(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] != to[axis] && from[axis] != 1) return false;
  }
  return true;
}

const Shape& common_shape(const char* op, const Shape& a, const Shape& b) {
  if (a == b || broadcasts_to(b, a)) return a;
  if (broadcasts_to(a, b)) return b;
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
      "{}: shapes {} and {} would both be broadcast, to {}. To pair their elements, reshape one to "
      "match the other; if you do mean {}, say so with broadcast_to",
      op, a, b, both, both);
}

kernels::Around around(const Shape& shape, int axis) {
  const int middle = shape.position(axis);
  Shape before, after;
  for (int i = 0; i < middle; ++i) before.append(shape[i]);
  for (int i = middle + 1; i < shape.rank(); ++i) after.append(shape[i]);
  return {before.size(), shape[middle], after.size()};
}

// A kernel reduces one run of neighbouring axes at a time: those along which y would be repeated.
void reduce_into(ReductionKernel reduce, Var x, const Shape& shape, std::span<Real> y) {
  std::span<const Real> values = x.values();
  if (values.empty()) return void(std::ranges::fill(y, 0));  // Only a sum takes no terms.
  if (values.size() == y.size()) return void(std::ranges::copy(values, y.begin()));
  const kernels::Strided repeated = Layout(shape, y.data()).broadcast_to(x.shape());
  for (int axis = repeated.rank - 1, outer = 1, inner = x.size(); axis >= 0; --axis) {
    const auto [length, step] = repeated.axes[axis];
    inner /= length;
    if (step != 0) {
      outer *= length;
      continue;
    }
    const auto shorter = outer * inner == shape.size() ? y : x.tape().scratch(outer * inner);
    reduce(values, {outer, length, inner}, shorter);
    values = shorter;
  }
}

}  // namespace tapewalk
