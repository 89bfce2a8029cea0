#pragma once

#include <fmt/format.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>

#include "autograd/integer.hpp"

namespace tapewalk {

// The lengths of a tensor's axes: {} for a scalar, {3} for a vector, {2, 3} for a matrix.
// Wherever an axis is named, -1 means the last, -2 the one before, and so on.
class Shape {
 public:
  static constexpr int max_rank = 5;
  static constexpr int max_size = 1 << 30;

  Shape() = default;
  template <std::convertible_to<Integer>... Lengths>
  TAPEWALK_INLINE Shape(Lengths... lengths)
      : lengths_{Integer(lengths)...}, rank_(sizeof...(lengths)) {
    static_assert(sizeof...(lengths) <= max_rank, "a tensor has at most five axes");
    (count(Integer(lengths)), ...);
  }

  // Number by number: the compiler's own copy reads a new shape back in wider pieces than it was
  // written in, which stalls the processor at every op.
  TAPEWALK_INLINE Shape(const Shape& other)
      : lengths_{other.lengths_[0], other.lengths_[1], other.lengths_[2], other.lengths_[3],
                 other.lengths_[4]},
        rank_(other.rank_),
        size_(other.size_) {}
  Shape& operator=(const Shape&) = default;

  int rank() const { return rank_; }
  int size() const { return size_; }  // The number of elements.
  TAPEWALK_INLINE int operator[](Integer axis) const { return lengths_[position(axis)]; }
  TAPEWALK_INLINE bool operator==(const Shape& other) const {
    return this == &other ||
           (rank_ == other.rank_ && lengths_[0] == other.lengths_[0] &&
            lengths_[1] == other.lengths_[1] && lengths_[2] == other.lengths_[2] &&
            lengths_[3] == other.lengths_[3] && lengths_[4] == other.lengths_[4]);
  }

  // The axis counted from the front. If there is no such axis, the error names `op`.
  TAPEWALK_INLINE int position(Integer axis, const char* op = nullptr) const {
    if (axis < -rank_ || axis >= rank_) refuse_axis(axis, op);
    return axis + (axis < 0 ? rank_ : 0);
  }

  // Of {2, 3}: with(0, 5) is {5, 3}, without(0) is {3}, and with_new_axis(1, 5) is {2, 5, 3}.
  Shape with(Integer axis, int length) const;
  Shape without(Integer axis) const;
  Shape with_new_axis(Integer axis, int length) const;

  void append(int length) {
    require(rank_ < max_rank, "a tensor has at most five axes");
    count(length);
    lengths_[rank_++] = length;
  }

  // Where element number `flat` is, as text: 4 in {2, 3} is "[1,1]".
  std::string index_of(int flat) const;
  std::string to_string() const;

 private:
  TAPEWALK_INLINE void count(int length) {
    const std::int64_t size = std::int64_t{size_} * length;
    if (length < 0 || size > max_size) refuse_length(length);
    size_ = static_cast<int>(size);
  }
  [[noreturn]] void refuse_axis(int axis, const char* op) const;
  [[noreturn]] static void refuse_length(int length);

  std::array<int, max_rank> lengths_{};
  int rank_ = 0;
  int size_ = 1;
};

std::ostream& operator<<(std::ostream& stream, const Shape& shape);

// A type prints with fmt, as its to_string(), once its formatter derives from this.
struct PrintsAsString : fmt::formatter<fmt::string_view> {
  template <class Printable>
  auto format(const Printable& value, fmt::format_context& context) const {
    return write(value.to_string(), context);
  }
  fmt::appender write(const std::string& text, fmt::format_context& context) const;
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Shape> : tapewalk::PrintsAsString {};
