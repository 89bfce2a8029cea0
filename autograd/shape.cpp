#include "autograd/shape.hpp"

#include <ostream>

namespace tapewalk {

Shape Shape::with(Integer axis, int length) const {
  const int changed = position(axis);
  Shape result;
  for (int i = 0; i < rank_; ++i) result.append(i == changed ? length : lengths_[i]);
  return result;
}

Shape Shape::without(Integer axis) const {
  const int dropped = position(axis);
  Shape result;
  for (int i = 0; i < rank_; ++i) {
    if (i != dropped) result.append(lengths_[i]);
  }
  return result;
}

Shape Shape::with_new_axis(Integer axis, int length) const {
  const int added = axis + (axis < 0 ? rank_ + 1 : 0);
  if (added < 0 || added > rank_) refuse_axis(axis, nullptr);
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

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  return stream << shape.to_string();
}

void Shape::refuse_axis(int axis, const char* op) const {
  fail("{}shape {} has no axis {}", op == nullptr ? "" : fmt::format("{}: ", op), *this, axis);
}

void Shape::refuse_length(int length) {
  require(length >= 0, "an axis cannot have length {}", length);
  fail("an axis of {} takes a tensor past the limit of {} elements", length, max_size);
}

}  // namespace tapewalk
