// Ops that rearrange or repeat elements. Each rule undoes the rearrangement on the gradient.

#include "autograd/broadcast.hpp"
#include "autograd/layout.hpp"
#include "autograd/ops/ops.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/in_place.hpp"

namespace tapewalk {

Var reshape(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(x.size() == shape.size(), "reshape: {} has {} elements, but {} has {}", x.shape(),
          x.size(), shape, shape.size());
  const auto rule = [=](const Backward& back) { return reshape(back.gradient, x.shape()); };
  return record_view("reshape", shape, {x}, rule);
}

Var reshape(Var x, std::initializer_list<Integer> lengths) {
  Shape shape;
  int open_axis = -1;
  for (const int length : lengths) {
    require(length >= 0 || (length == -1 && open_axis < 0),
            "reshape: one length may be -1, and the others must be 0 or more");
    if (length < 0) open_axis = shape.rank();
    shape.append(std::abs(length));
  }
  if (open_axis < 0) return reshape(x, shape);
  require(shape.size() > 0 && x.size() % shape.size() == 0,
          "reshape: no length for the -1 fits the {} elements of {}, since the others make {}",
          x.size(), x.shape(), shape.size());
  return reshape(x, shape.with(open_axis, x.size() / shape.size()));
}

Var transpose(Var x, Integer axis, Integer other_axis) {
  Axes order = Axes::all_of(x.shape());
  std::swap(order[x.shape().position(axis, "transpose")],
            order[x.shape().position(other_axis, "transpose")]);
  return permute(x, order);
}

Var permute(Var x, const Axes& order) {
  const Shape& from = x.shape();
  order.marks("permute", from);
  require(order.size() == from.rank(), "permute: {} has {} axes, not {}", from, from.rank(),
          order.size());
  Axes inverse = order;
  for (int i = 0; i < order.size(); ++i) inverse[from.position(order[i])] = i;
  const Layout moved = Layout(x).permute(order);
  if (kernels::Strided(moved).is_contiguous() && !x.tape().node(x).view) {
    return reshape(x, moved.shape);
  }
  const auto rule = [=](const Backward& back) { return permute(back.gradient, inverse); };
  const Var y = record_layout("permute", x, moved, x.tape().keep_rule(rule));
  return inverse[0] == 0 ? along_axes(y, false) : y;
}

// Repeating and summing are each other's rule.
Var broadcast_to(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(broadcasts_to(x.shape(), shape), "broadcast_to: {} cannot be broadcast to {}", x.shape(),
          shape);
  if (x.size() == shape.size()) return reshape(x, shape);
  const auto rule = [=](const Backward& back) { return sum_to(back.gradient, x.shape()); };
  const Var repeated =
      record_layout("broadcast_to", x, Layout(x).broadcast_to(shape), x.tape().keep_rule(rule));
  return x.shape().rank() == shape.rank() ? along_axes(repeated, false) : repeated;
}

Var sum_to(Var x, const Shape& shape) {
  if (x.shape() == shape) return x;
  require(broadcasts_to(shape, x.shape()), "sum_to: {} cannot be summed to {}", x.shape(), shape);
  if (x.size() == shape.size()) return reshape(x, shape);
  return record(
      "sum", shape, {x}, [&](std::span<Real> y) { reduce_into(kernels::sum, x, shape, y); },
      [=](const Backward& back) { return broadcast_to(back.gradient, x.shape()); });
}

}  // namespace tapewalk
