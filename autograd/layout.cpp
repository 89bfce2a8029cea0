#include "autograd/layout.hpp"

#include <atomic>
#include <mutex>

#include "autograd/speed/trace.hpp"

namespace tapewalk {

struct Node::View {
  Tape* tape;
  kernels::Strided numbers;
  std::atomic<const Real*> copy = nullptr;
};

// An op's threads may all ask at once. Each then makes a copy, and any of them will do.
const Real* Node::copy_of_view() const {
  if (view->copy == nullptr) {
    static std::mutex arenas;
    std::unique_lock lock(arenas);
    const kernels::In room = view->tape->scratch(view->numbers.size);
    lock.unlock();
    kernels::copy(view->numbers, room);
    view->copy = room.data();
  }
  return view->copy;
}

Layout::Layout(const Shape& lengths, const Real* first) : shape(lengths), data(first) {
  for (int axis = shape.rank() - 1, step = shape.size() > 0; axis >= 0; step *= shape[axis--]) {
    steps[axis] = step;
  }
}

// A view may have been reshaped. That leaves it a layout only if each axis is part of an old one.
Layout::Layout(Var x) : Layout(x.shape(), strided(x).data) {
  const Node::View* view = x.tape().node(x).view;
  if (view == nullptr) return;
  const kernels::Strided::Axis* old = view->numbers.axes.data();
  for (int axis = shape.rank() - 1, taken = 1; axis >= 0; --axis) {
    if (shape[axis] == 1) continue;
    if (taken == old->length) ++old, taken = 1;
    steps[axis] = taken * old->step;
    taken *= shape[axis];
    if (old->length % taken != 0) {
      *this = Layout(x.shape(), x.values().data());
      return;
    }
  }
}

Layout Layout::slice(int axis, int begin, int end) const {
  Layout part = *this;
  part.shape = shape.with(axis, end - begin);
  if (begin < end) part.data += begin * steps[shape.position(axis)];
  return part;
}

Layout Layout::permute(const Axes& order) const {
  Layout moved({}, data);
  for (int axis = 0; axis < order.size(); ++axis) {
    moved.shape.append(shape[order[axis]]);
    moved.steps[axis] = steps[shape.position(order[axis])];
  }
  return moved;
}

Layout Layout::broadcast_to(const Shape& larger) const {
  Layout repeated({}, data);
  repeated.shape = larger;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) repeated.steps[axis + larger.rank() - shape.rank()] = steps[axis];
  }
  return repeated;
}

Layout::operator kernels::Strided() const {
  kernels::Strided numbers(data, shape.size() > 0);
  for (int axis = shape.rank() - 1; axis >= 0 && numbers.size > 0; --axis) {
    numbers.repeat(shape[axis], steps[axis]);
  }
  return numbers;
}

kernels::Strided strided(Var x) {
  const Node& node = x.tape().node(x);
  return node.view && node.source.is_current() ? node.view->numbers : x.values();
}

kernels::Strided strided(Var x, const Shape& shape) {
  if (x.size() == shape.size()) return strided(x);
  if (x.size() == 1) return kernels::Strided(x.values()).repeat(shape.size(), 0);
  return Layout(x).broadcast_to(shape);
}

// It is copied at once if it is small, if neighbours lie far apart, or if the tape is being
// watched. So is a part of a parameter, which then outlasts the optimizer's step.
Var record_layout(const char* op, Var x, const Layout& layout, Rule rule) {
  Tape& tape = x.tape();
  const kernels::Strided numbers = layout;
  Node node{op, &layout.shape, numbers.data, {&x, 1}, rule, false, tape.node(x).source};
  if (numbers.is_contiguous()) return tape.append(node);
  const bool is_parameter = node.source != Version::permanent() && !node.source.counter->tape;
  if (numbers.size < 1024 || numbers.axes[0].length == 1 || is_parameter || tape.on_record ||
      Trace::of(tape)) {
    const kernels::In room = tape.scratch(numbers.size);
    traced(tape, [=] { kernels::copy(numbers, room); });
    node.values = room.data();
    node.source = Version::permanent();
  } else {
    node.values = nullptr;
    node.view = new (tape.scratch<Node::View>(1).data()) Node::View{&tape, numbers};
  }
  return tape.append(node);
}

}  // namespace tapewalk
