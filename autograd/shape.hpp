#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "base/error.hpp"

namespace tapewalk {

// The lengths of a tensor's axes: {} for a scalar, {3} for a vector, {2, 3} for a matrix.
// Wherever an axis is named, -1 means the last, -2 the one before, and so on.
class Shape {
 public:
  static constexpr int max_rank = 4;
  static constexpr int max_size = 1 << 30;

  Shape() = default;
  Shape(std::initializer_list<int> lengths) {
    for (const int length : lengths) append(length);
  }

  int rank() const { return rank_; }
  int size() const { return size_; }  // The number of elements.
  int operator[](int axis) const { return lengths_[position(axis)]; }
  bool operator==(const Shape&) const = default;

  // The axis counted from the front.
  int position(int axis) const {
    if (axis < -rank_ || axis >= rank_) refuse_axis(axis);
    return axis < 0 ? axis + rank_ : axis;
  }

  // Of {2, 3}: with(0, 5) is {5, 3}, without(0) is {3}, and with_new_axis(1, 5) is {2, 5, 3}.
  Shape with(int axis, int length) const;
  Shape without(int axis) const;
  Shape with_new_axis(int axis, int length) const;

  void append(int length) {
    const std::int64_t size = std::int64_t{size_} * length;
    if (rank_ == max_rank || length < 0 || size > max_size) refuse_length(length);
    lengths_[rank_++] = length;
    size_ = static_cast<int>(size);
  }

  // Where element number `flat` is, as text: 4 in {2, 3} is "[1,1]".
  std::string index_of(int flat) const;
  std::string to_string() const;

 private:
  [[noreturn]] void refuse_axis(int axis) const;
  [[noreturn]] void refuse_length(int length) const;

  std::array<int, max_rank> lengths_{};
  int rank_ = 0;
  int size_ = 1;
};

// A type prints with fmt, as its to_string(), once its formatter derives from this.
struct PrintsAsString : fmt::formatter<fmt::string_view> {
  template <class Printable>
  auto format(const Printable& value, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(value.to_string(), context);
  }
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Shape> : tapewalk::PrintsAsString {};
