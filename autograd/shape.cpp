#include "autograd/shape.hpp"

namespace tapewalk {

Shape Shape::with(int axis, int length) const {
  const int changed = position(axis);
  Shape result;
  for (int i = 0; i < rank_; ++i) result.append(i == changed ? length : lengths_[i]);
  return result;
}

Shape Shape::without(int axis) const {
  const int dropped = position(axis);
  Shape result;
  for (int i = 0; i < rank_; ++i) {
    if (i != dropped) result.append(lengths_[i]);
  }
  return result;
}

Shape Shape::with_new_axis(int axis, int length) const {
  const int added = axis < 0 ? axis + rank_ + 1 : axis;
  if (added < 0 || added > rank_) refuse_axis(axis);
  Shape result;
  for (int i = 0; i <= rank_; ++i) result.append(i == added ? length : lengths_[i - (i > added)]);
  return result;
}

std::string Shape::index_of(int flat) const {
  Shape index = *this;
  for (int axis = rank_ - 1; axis >= 0; --axis) {
    index.lengths_[axis] = flat % lengths_[axis];
    flat /= lengths_[axis];
  }
  return index.to_string();
}

std::string Shape::to_string() const {
  std::string text = "[";
  for (int i = 0; i < rank_; ++i) text += fmt::format("{}{}", i == 0 ? "" : ",", lengths_[i]);
  return text + "]";
}

void Shape::refuse_axis(int axis) const { fail("shape {} has no axis {}", *this, axis); }

void Shape::refuse_length(int length) {
  require(length >= 0, "an axis cannot have length {}", length);
  fail("an axis of {} takes a tensor past the limit of {} elements", length, max_size);
}

}  // namespace tapewalk
