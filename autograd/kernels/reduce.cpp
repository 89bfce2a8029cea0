// Sums, maxima and minima along an axis.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "autograd/kernels/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/reduce.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// A way to fold many values into one: where it starts, and its step on numbers and on vectors.
struct Sum {
  static constexpr Real start = 0;
  static HWY_INLINE Real fold(Real a, Real b) { return a + b; }
  static HWY_INLINE V fold(V a, V b) { return hn::Add(a, b); }
  static HWY_INLINE Real of_lanes(V values) { return hn::GetLane(hn::SumOfLanes(d, values)); }
};

// The largest value if Sign is 1, the smallest if it is -1. A NaN gives NaN, which the processor's
// own maximum does not promise: all the bits of a true mask are one.
template <int Sign>
struct Extreme {
  static constexpr Real start = -Sign * infinity;
  static HWY_INLINE Real fold(Real a, Real b) {
    const Real chosen = Sign > 0 ? std::max(a, b) : std::min(a, b);
    return std::isnan(b) ? b : chosen;
  }
  static HWY_INLINE V fold(V a, V b) {
    const V chosen = hn::IfThenElse(Sign > 0 ? hn::Gt(b, a) : hn::Lt(b, a), b, a);
    return hn::Or(chosen, hn::VecFromMask(d, hn::IsNaN(b)));
  }
  static HWY_INLINE Real of_lanes(V values) {
    if (!hn::AllFalse(d, hn::IsNaN(values))) return NAN;
    return hn::GetLane(Sign > 0 ? hn::MaxOfLanes(d, values) : hn::MinOfLanes(d, values));
  }
};

// What is folded: an array, or the products of two.
struct Values {
  const Real* x;
  HWY_INLINE Values operator+(std::ptrdiff_t offset) const { return {x + offset}; }
  HWY_INLINE Real operator[](int i) const { return x[i]; }
  template <class Chunk>
  HWY_INLINE V load(Chunk at) const {
    return at.load(x);
  }
};

struct Products {
  const Real *a, *b;
  HWY_INLINE Products operator+(std::ptrdiff_t offset) const { return {a + offset, b + offset}; }
  HWY_INLINE Real operator[](int i) const { return a[i] * b[i]; }
  template <class Chunk>
  HWY_INLINE V load(Chunk at) const {
    return hn::Mul(at.load(a), at.load(b));
  }
};

// Long sums are made of partial sums of this many terms, which keeps their rounding error small.
constexpr int terms_per_part = 256;

// Folds `count` vectors that lie `step` apart. Four running results hide the step's latency.
template <class How, class Terms, class Chunk>
HWY_INLINE V fold_few(Terms x, int count, std::ptrdiff_t step, Chunk at) {
  V total = all(How::start);
  int i = 0;
  if (count >= 4) {
    V part[4];
    HWY_UNROLL(4)
    for (int j = 0; j < 4; ++j) part[j] = (x + j * step).load(at);
    for (i = 4; i + 4 <= count; i += 4) {
      HWY_UNROLL(4)
      for (int j = 0; j < 4; ++j) part[j] = How::fold(part[j], (x + (i + j) * step).load(at));
    }
    total = How::fold(How::fold(part[0], part[1]), How::fold(part[2], part[3]));
  }
  for (; i < count; ++i) total = How::fold(total, (x + i * step).load(at));
  return total;
}

template <class How, class Terms>
HWY_INLINE Real fold_row(Terms x, int length) {
  const int count = length / lanes;
  const Chunk<true> first{0, lanes};
  V total = fold_few<How>(x, std::min(count, terms_per_part), lanes, first);
  for (int i = terms_per_part; i < count; i += terms_per_part) {
    total = How::fold(
        total, fold_few<How>(x + i * lanes, std::min(count - i, terms_per_part), lanes, first));
  }
  if (const int rest = length % lanes; rest != 0) {
    const V last = x.load(Chunk<false>{length - rest, rest});
    total = How::fold(total, hn::IfThenElse(hn::FirstN(d, rest), last, all(How::start)));
  }
  return How::of_lanes(total);
}

// A row of two logits would fill an eighth of a vector. Once the compiler knows so short a length,
// it vectorizes across the rows instead.
template <class How, int Length, class Terms>
HWY_NOINLINE void fold_short_rows(Terms x, int rows, Real* HWY_RESTRICT y) {
  for (int row = 0; row < rows; ++row, x = x + Length) {
    Real total = x[0];
    for (int i = 1; i < Length; ++i) total = How::fold(total, x[i]);
    y[row] = total;
  }
}

// Folds rows that lie `step` apart into y. It goes along a few rows at a time, since memory is
// read fastest in order, and halves a tall matrix, which keeps a sum's rounding error small.
template <class How, class Terms>
HWY_NOINLINE HWY_FLATTEN void fold_columns(Terms x, int rows, std::ptrdiff_t step, int columns,
                                           Real* y) {
  const int together = step <= 4 * lanes ? terms_per_part : 8;
  if (rows > together * terms_per_part) {
    std::array<Real, 1024> lower;
    for (int left = 0; left < columns; left += lower.size()) {
      const int width = std::min<int>(lower.size(), columns - left);
      fold_columns<How>(x + left, rows / 2, step, width, y + left);
      fold_columns<How>(x + left + rows / 2 * step, rows - rows / 2, step, width, lower.data());
      for (int j = 0; j < width; ++j) y[left + j] = How::fold(y[left + j], lower[j]);
    }
    return;
  }
  for (int top = 0; top == 0 || top < rows; top += together) {
    for_each_chunk(columns, [=](auto at) HWY_ATTR {
      const V part = fold_few<How>(x + top * step, std::min(together, rows - top), step, at);
      at.store(top == 0 ? part : How::fold(at.load(y), part), y);
    });
  }
}

// Of the inner axis, only the first `columns` are computed.
template <class How, class Terms>
HWY_FLATTEN void fold_axis(Terms x, Around axis, int columns, Real* y) {
  if (axis.inner == 1) {
    if (axis.length == 1) return fold_short_rows<How, 1>(x, axis.outer, y);
    if (axis.length == 2) return fold_short_rows<How, 2>(x, axis.outer, y);
    if (axis.length == 3) return fold_short_rows<How, 3>(x, axis.outer, y);
    if (axis.length == 4) return fold_short_rows<How, 4>(x, axis.outer, y);
    for (int i = 0; i < axis.outer; ++i) y[i] = fold_row<How>(x + i * axis.length, axis.length);
    return;
  }
  for (int i = 0; i < axis.outer; ++i) {
    fold_columns<How>(x + i * axis.length * axis.inner, axis.length, axis.inner, columns,
                      y + i * axis.inner);
  }
}

void sum_axis(const Real* x, Around axis, int columns, Real* y) {
  fold_axis<Sum>(Values{x}, axis, columns, y);
}
void max_axis(const Real* x, Around axis, Real* y) {
  fold_axis<Extreme<1>>(Values{x}, axis, axis.inner, y);
}
void min_axis(const Real* x, Around axis, Real* y) {
  fold_axis<Extreme<-1>>(Values{x}, axis, axis.inner, y);
}
void dot_axis(const Real* a, const Real* b, Around axis, Real* y) {
  fold_axis<Sum>(Products{a, b}, axis, axis.inner, y);
}

HWY_FLATTEN double sum_squares(const Real* x, int size) {
  constexpr int each = terms_per_part * lanes;
  double total = 0;
  for (int i = 0; i < size; i += each) {
    total += fold_row<Sum>(Products{x + i, x + i}, std::min(each, size - i));
  }
  return total;
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(sum_axis);
HWY_EXPORT(max_axis);
HWY_EXPORT(min_axis);
HWY_EXPORT(dot_axis);
HWY_EXPORT(sum_squares);

void sum(In x, Around axis, Out y) {
  const int least = std::max(64, elements_per_thread / std::max(1, axis.length));
  split(axis.inner, least, [&](int first, int count) {
    HWY_DYNAMIC_DISPATCH(sum_axis)(x.data() + first, axis, count, y.data() + first);
  });
}

void max(In x, Around axis, Out y) { HWY_DYNAMIC_DISPATCH(max_axis)(x.data(), axis, y.data()); }

void min(In x, Around axis, Out y) { HWY_DYNAMIC_DISPATCH(min_axis)(x.data(), axis, y.data()); }

void sum_of_products(In a, In b, Around axis, Out y) {
  HWY_DYNAMIC_DISPATCH(dot_axis)(a.data(), b.data(), axis, y.data());
}

double sum_of_squares(In x) {
  const auto squares = [](In part) {
    return HWY_DYNAMIC_DISPATCH(sum_squares)(part.data(), static_cast<int>(part.size()));
  };
  double total = 0;
  if (x.size() < 2 * elements_per_thread) {
    total = squares(x);
  } else {  // Always in 8 parts, so that the order of the sum does not depend on the threads.
    std::array<double, 8> parts{};
    parallel_for(8, [&](int i) {
      const std::size_t first = x.size() * i / 8;
      parts[i] = squares(x.subspan(first, x.size() * (i + 1) / 8 - first));
    });
    total = std::accumulate(parts.begin(), parts.end(), 0.0);
  }
  if (std::isinf(total)) {  // The square of 3e20 overflows a float, but not a double.
    total = 0;
    for (const double value : x) total += value * value;
  }
  return total;
}

}  // namespace tapewalk::kernels
#endif
