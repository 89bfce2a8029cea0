#pragma once

#include <concepts>
#include <limits>

#include "base/error.hpp"

namespace tapewalk {

// An axis, a length or an index. It is made from any integer, such as a size_t, but not from a real
// number: with a plain int, max(x, 0.5) would compile, and mean axis 0.
class Integer {
 public:
  template <std::integral Number>
  TAPEWALK_INLINE Integer(Number value) : value_(static_cast<int>(value)) {
    if constexpr (std::numeric_limits<Number>::digits > std::numeric_limits<int>::digits) {
      require(static_cast<Number>(value_) == value && (value_ < 0) == (value < Number{}),
              "{} is past the limit of an axis, a length or an index", value);
    }
  }
  TAPEWALK_INLINE operator int() const { return value_; }

 private:
  int value_;
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Integer> : fmt::formatter<int> {};
