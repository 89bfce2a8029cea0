// Ops that cut tensors along an axis, or join them.

#include <algorithm>

#include "autograd/layout.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/in_place.hpp"
#include "autograd/speed/trace.hpp"

namespace tapewalk {
namespace {

// Cutting or joining along the first axis mixes no rows, but RowFlow cannot follow them.
Var rearranged(Var y, int axis) { return y.shape().position(axis) == 0 ? y : along_axes(y, false); }

// The total, with x added to it from `begin` on. It and slice are each other's rule.
Var add_slice(Var total, Var x, int axis, int begin) {
  const int end = begin + x.shape()[axis];
  const auto forward = [&](std::span<Real> y) {
    kernels::add(strided(x), Layout(total.shape(), y.data()).slice(axis, begin, end));
  };
  return record_in_place("add_slice", {total, x}, forward, [=](const Backward& back) {
    return back.input == 0 ? back.gradient : slice(back.gradient, axis, begin, end);
  });
}

// The parts side by side along an axis of `whole`: part i goes from starts[i] to starts[i + 1].
Var join(const char* op, std::span<const Var> parts, const Shape& whole, int axis,
         std::span<const int> starts) {
  const auto forward = [&](std::span<Real> y) {
    for (int i = 0; i < std::ssize(parts); ++i) {
      const kernels::Strided to = Layout(whole, y.data()).slice(axis, starts[i], starts[i + 1]);
      traced(parts[0].tape(), [to, from = strided(parts[i])] { kernels::copy(from, to); });
    }
  };
  const auto rule = [=](const Backward& back) {
    const Var input = back.result.tape().node(back.result).inputs[back.input];
    return reshape(slice(back.gradient, axis, starts[back.input], starts[back.input + 1]),
                   input.shape());
  };
  return rearranged(parts[0].tape().record(op, whole, parts, forward, rule), axis);
}

}  // namespace

Var slice(Var x, Integer axis, Integer begin, Integer end) {
  const Shape& whole = x.shape();
  const int length = whole[whole.position(axis, "slice")];
  require(0 <= begin && begin <= end && end <= length,
          "slice: {} to {} is not inside axis {} of {}", begin, end, axis, whole);
  if (end - begin == length) return x;
  const auto rule = [=](const Backward& back) {
    return add_slice(running_total(back), back.gradient, axis, begin);
  };
  const Layout part = Layout(x).slice(axis, begin, end);
  return rearranged(record_layout("slice", x, part, x.tape().keep_rule(rule)), axis);
}

std::vector<Var> split(Var x, Integer length, Integer axis) {
  const int whole = x.shape()[x.shape().position(axis, "split")];
  require(length > 0, "split: the parts must have a length above 0, not {}", length);
  std::vector<Var> parts;
  for (int begin = 0; begin < whole; begin += length) {
    parts.push_back(slice(x, axis, begin, begin + std::min<int>(length, whole - begin)));
  }
  return parts;
}

Var concat(std::initializer_list<Var> parts, Integer axis) {
  return concat(std::span(parts), axis);
}

Var concat(std::span<const Var> parts, Integer axis) {
  require(!parts.empty(), "concat: there is nothing to join");
  const Shape& first = parts[0].shape();
  first.position(axis, "concat");
  const std::span<int> starts = parts[0].tape().scratch<int>(parts.size() + 1);
  starts[0] = 0;
  for (int i = 0; i < std::ssize(parts); ++i) {
    const Shape& shape = parts[i].shape();
    require(shape.rank() == first.rank() && shape.without(axis) == first.without(axis),
            "concat: {} and {} may differ only along axis {}", first, shape, axis);
    starts[i + 1] = Integer(std::int64_t{starts[i]} + shape[axis]);
  }
  return join("concat", parts, first.with(axis, starts.back()), axis, starts);
}

Var stack(const std::vector<Var>& parts, Integer axis) {
  require(!parts.empty(), "stack: there is nothing to join");
  const Shape& first = parts[0].shape();
  const std::span<int> starts = parts[0].tape().scratch<int>(parts.size() + 1);
  starts[0] = 0;
  for (int i = 0; i < std::ssize(parts); ++i) {
    require(parts[i].shape() == first, "stack: shapes {} and {} differ", first, parts[i].shape());
    starts[i + 1] = i + 1;
  }
  const Shape whole =
      with_context("stack", [&] { return first.with_new_axis(axis, starts.back()); });
  return join("stack", parts, whole, axis, starts);
}

Var pad(Var x, Integer axis, Integer before, Integer after, Real value) {
  const int length = x.shape()[x.shape().position(axis, "pad")];
  require(before >= 0 && after >= 0, "pad: cannot add {} before and {} after", before, after);
  if (before == 0 && after == 0) return x;
  const Shape whole = x.shape().with(axis, Integer(std::int64_t{length} + before + after));
  const auto forward = [&](std::span<Real> y) {
    const Layout all(whole, y.data()), border({}, &value);
    for (const Layout& part :
         {all.slice(axis, 0, before), all.slice(axis, before + length, whole[axis])}) {
      kernels::copy(border.broadcast_to(part.shape), part);
    }
    kernels::copy(strided(x), all.slice(axis, before, before + length));
  };
  const auto rule = [=](const Backward& back) {
    return slice(back.gradient, axis, before, before + length);
  };
  return rearranged(record("pad", whole, {x}, forward, rule), axis);
}

}  // namespace tapewalk
