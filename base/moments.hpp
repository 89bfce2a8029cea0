#pragma once

#include <cmath>
#include <span>

#include "base/real.hpp"

namespace tapewalk {

// The mean and variance of some numbers. The variance divides by the count, and is exactly 0 for
// numbers that are all equal, however large.
struct Moments {
  double count = 0, mean = 0, variance = 0;

  // Chan's rule: the variance of two groups is that within them plus that between their means.
  void add(const Moments& other) {
    if (other.count == 0) return;
    count += other.count;
    const double fraction = other.count / count;
    const double gap = other.mean - mean;
    mean += fraction * gap;
    variance = (1 - fraction) * (variance + fraction * gap * gap) + fraction * other.variance;
  }
  void add(double value, double weight = 1) { add(Moments{weight, value, 0}); }

  double standard_deviation() const { return std::sqrt(variance); }
};

// Of value(0), ..., value(count - 1).
template <class Value>
Moments moments_of(int count, const Value& value) {
  if (count == 0) return {};
  const double first = value(0);
  double offsets = 0;
  for (int i = 0; i < count; ++i) offsets += value(i) - first;
  const double mean = first + offsets / count;
  double squares = 0;
  for (int i = 0; i < count; ++i) squares += (value(i) - mean) * (value(i) - mean);
  return {static_cast<double>(count), mean, squares / count};
}

inline Moments moments_of(std::span<const Real> values) {
  return moments_of(static_cast<int>(values.size()), [&](int i) { return values[i]; });
}

}  // namespace tapewalk
