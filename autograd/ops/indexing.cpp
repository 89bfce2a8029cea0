// Ops that pick elements out or put them together. They come in pairs, each the other's rule:
// slice and pad, gather and scatter_add, take and add_rows.

#include "autograd/ops/recording.hpp"

namespace tapewalk {
namespace {

// Calls copy(at_in_whole, at_in_part, count) for each unbroken run of [begin, end) along an axis.
template <class Copy>
void for_each_run(const Shape& whole, int axis, int begin, int end, const Copy& copy) {
  const auto [outer, length, inner] = around(whole, axis);
  const int count = (end - begin) * inner;
  for (int i = 0; i < outer; ++i) copy((i * length + begin) * inner, i * count, count);
}

// Copies `part` into y, of shape `whole`, from `begin` on along an axis.
void place(Var part, const Shape& whole, int axis, int begin, std::span<Real> y) {
  const Real* values = part.values().data();
  for_each_run(whole, axis, begin, begin + part.shape()[axis], [&](int to, int from, int count) {
    std::copy_n(values + from, count, y.data() + to);
  });
}

// Zeros of shape `whole`, with x in them from `begin` on.
Var pad(Var x, const Shape& whole, int axis, int begin) {
  return record(
      "pad", whole, {x},
      [&](std::span<Real> y) {
        std::ranges::fill(y, 0);
        place(x, whole, axis, begin, y);
      },
      [=](const Backward& back) {
        return slice(back.gradient, axis, begin, begin + x.shape()[axis]);
      });
}

int index_from(Real value, int length) {
  if (!(value >= 0 && value < length && static_cast<int>(value) == value)) {
    fail("index {} is not a whole number from 0 to {}", value, length - 1);
  }
  return static_cast<int>(value);
}

// Calls visit(at_in_whole, at_in_indices) for each element that the indices pick.
template <class Visit>
void for_each_picked(const Shape& whole, int axis, Var indices, const Visit& visit) {
  const auto [outer, length, inner] = around(whole, axis);
  const int picks = indices.shape()[axis];
  const Real* index = indices.values().data();
  for (int j = 0; j < picks; ++j) {
    for (int k = 0; k < inner; ++k) {
      for (int i = 0; i < outer; ++i) {
        const int at = (i * picks + j) * inner + k;
        visit((i * length + index_from(index[at], length)) * inner + k, at);
      }
    }
  }
}

// An element that was gathered twice gets the sum of both gradients.
Var scatter_add(Var x, const Shape& whole, int axis, Var indices) {
  return record(
      "scatter_add", whole, {x, indices},
      [&](std::span<Real> y) {
        const auto values = x.values();
        std::ranges::fill(y, 0);
        for_each_picked(whole, axis, indices, [&](int to, int from) { y[to] += values[from]; });
      },
      [=](const Backward& back) { return gather(back.gradient, axis, indices); });
}

Var add_rows(Var x, const Shape& whole, Var indices) {
  return record(
      "add_rows", whole, {x, indices},
      [&](std::span<Real> y) {
        const int width = whole.without(0).size();
        const Real* from = x.values().data();
        std::ranges::fill(y, 0);
        for (const Real index : indices.values()) {
          Real* row = y.data() + index_from(index, whole[0]) * width;
          for (int i = 0; i < width; ++i) row[i] += *from++;
        }
      },
      [=](const Backward& back) { return take(back.gradient, indices); });
}

Var as_constant(Var x) { return x.tape().node(x).needs_gradient ? detach(x) : x; }

}  // namespace

Var slice(Var x, int axis, int begin, int end) {
  const Shape& whole = x.shape();
  require(0 <= begin && begin <= end && end <= whole[axis],
          "slice: {} to {} is not inside axis {} of {}", begin, end, axis, whole);
  return record(
      "slice", whole.with(axis, end - begin), {x},
      [&](std::span<Real> y) {
        const Real* values = x.values().data();
        for_each_run(whole, axis, begin, end, [&](int from, int to, int count) {
          std::copy_n(values + from, count, y.data() + to);
        });
      },
      [=](const Backward& back) { return pad(back.gradient, x.shape(), axis, begin); });
}

Var concat(const std::vector<Var>& parts, int axis) {
  require(!parts.empty(), "concat: there is nothing to join");
  const Shape& first = parts[0].shape();
  std::vector<int> starts{0};
  for (const Var part : parts) {
    require(part.shape().without(axis) == first.without(axis),
            "concat: {} and {} may differ only along axis {}", first, part.shape(), axis);
    starts.push_back(first.with(axis, starts.back() + part.shape()[axis])[axis]);
  }
  const Shape whole = first.with(axis, starts.back());
  return parts[0].tape().record(
      "concat", whole, parts,
      [&](std::span<Real> y) {
        for (int i = 0; i < std::ssize(parts); ++i) place(parts[i], whole, axis, starts[i], y);
      },
      [=](const Backward& back) {
        return slice(back.gradient, axis, starts[back.input], starts[back.input + 1]);
      });
}

Var stack(const std::vector<Var>& parts, int axis) {
  std::vector<Var> slices;
  for (const Var part : parts) {
    require(part.shape() == parts[0].shape(), "stack: shapes {} and {} differ", parts[0].shape(),
            part.shape());
    slices.push_back(reshape(part, part.shape().with_new_axis(axis, 1)));
  }
  return concat(slices, axis);
}

Var gather(Var x, int axis, Var indices) {
  const Shape& whole = x.shape();
  require(indices.shape().rank() == whole.rank() &&
              indices.shape().without(axis) == whole.without(axis),
          "gather: x {} and indices {} may differ only along axis {}", whole, indices.shape(),
          axis);
  indices = as_constant(indices);
  return record(
      "gather", indices.shape(), {x, indices},
      [&](std::span<Real> y) {
        const auto values = x.values();
        for_each_picked(whole, axis, indices, [&](int from, int to) { y[to] = values[from]; });
      },
      [=](const Backward& back) { return scatter_add(back.gradient, x.shape(), axis, indices); });
}

Var take(Var x, Var indices) {
  const Shape& whole = x.shape();
  Shape shape = indices.shape();
  for (int axis = 1; axis < whole.rank(); ++axis) shape.append(whole[axis]);
  indices = as_constant(indices);
  return record(
      "take", shape, {x, indices},
      [&](std::span<Real> y) {
        const int width = whole.without(0).size();
        const Real* rows = x.values().data();
        Real* to = y.data();
        for (const Real index : indices.values()) {
          to = std::copy_n(rows + index_from(index, whole[0]) * width, width, to);
        }
      },
      [=](const Backward& back) { return add_rows(back.gradient, x.shape(), indices); });
}

}  // namespace tapewalk
