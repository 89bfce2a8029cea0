// Sums and maxima along an axis, and their reverse: repeating along one.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/reduce.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/functions-inl.hpp"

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

struct Max {
  static constexpr Real start = -infinity;
  static HWY_INLINE Real fold(Real a, Real b) { return std::isnan(b) ? b : std::max(a, b); }
  static HWY_INLINE V fold(V a, V b) { return of::maximum(a, b); }
  static HWY_INLINE Real of_lanes(V values) {
    return hn::AllFalse(d, hn::IsNaN(values)) ? hn::GetLane(hn::MaxOfLanes(d, values)) : NAN;
  }
};

// Long sums are made of partial sums of this many terms, which keeps their rounding error small.
constexpr int terms_per_part = 256;

// Folds `count` vectors that lie `step` apart. Four running results hide the step's latency.
template <class How, class Chunk>
HWY_INLINE V fold_vectors(const Real* x, int count, int step, Chunk at) {
  V total = all(How::start);
  for (int i = 0; i < count;) {
    const int end = std::min(count, i + terms_per_part);
    V part[4] = {all(How::start), all(How::start), all(How::start), all(How::start)};
    for (; i + 4 <= end; i += 4) {
      for (int j = 0; j < 4; ++j) part[j] = How::fold(part[j], at.load(x + (i + j) * step));
    }
    for (; i < end; ++i) part[0] = How::fold(part[0], at.load(x + i * step));
    total = How::fold(total, How::fold(How::fold(part[0], part[1]), How::fold(part[2], part[3])));
  }
  return total;
}

template <class How>
HWY_INLINE Real fold_row(const Real* x, int length) {
  V total = fold_vectors<How>(x, length / lanes, lanes, Chunk<true>{0, lanes});
  if (const int rest = length % lanes; rest != 0) {
    const V last = load_first(d, x + length - rest, rest);
    total = How::fold(total, hn::IfThenElse(hn::FirstN(d, rest), last, all(How::start)));
  }
  return How::of_lanes(total);
}

// A row of two logits would fill an eighth of a vector. Once the compiler knows so short a length,
// it vectorizes across the rows instead.
template <class How, int Length>
HWY_NOINLINE void fold_short_rows(const Real* HWY_RESTRICT x, int rows, Real* HWY_RESTRICT y) {
  for (int row = 0; row < rows; ++row, x += Length) {
    Real total = x[0];
    for (int i = 1; i < Length; ++i) total = How::fold(total, x[i]);
    y[row] = total;
  }
}

template <int Length>
HWY_NOINLINE void fill_short_rows(const Real* HWY_RESTRICT x, int rows, Real* HWY_RESTRICT y) {
  for (int row = 0; row < rows; ++row, y += Length) {
    for (int i = 0; i < Length; ++i) y[i] = x[row];
  }
}

// Of the inner axis, only the first `columns` are computed.
template <class How>
HWY_FLATTEN void fold_axis(const Real* x, Around axis, int columns, Real* y) {
  if (axis.inner == 1) {
    if (axis.length == 1) return fold_short_rows<How, 1>(x, axis.outer, y);
    if (axis.length == 2) return fold_short_rows<How, 2>(x, axis.outer, y);
    if (axis.length == 3) return fold_short_rows<How, 3>(x, axis.outer, y);
    if (axis.length == 4) return fold_short_rows<How, 4>(x, axis.outer, y);
    for (int i = 0; i < axis.outer; ++i) y[i] = fold_row<How>(x + i * axis.length, axis.length);
    return;
  }
  for (int i = 0; i < axis.outer; ++i, x += axis.length * axis.inner, y += axis.inner) {
    for_each_chunk(columns, [=](auto at) HWY_ATTR {
      at.store(fold_vectors<How>(x, axis.length, axis.inner, at), y);
    });
  }
}

void sum_axis(const Real* x, Around axis, int columns, Real* y) {
  fold_axis<Sum>(x, axis, columns, y);
}
void max_axis(const Real* x, Around axis, Real* y) { fold_axis<Max>(x, axis, axis.inner, y); }

HWY_FLATTEN void repeat_axis(const Real* x, Around axis, Real* y) {
  if (axis.inner == 1) {
    if (axis.length == 2) return fill_short_rows<2>(x, axis.outer, y);
    if (axis.length == 3) return fill_short_rows<3>(x, axis.outer, y);
    if (axis.length == 4) return fill_short_rows<4>(x, axis.outer, y);
    for (int i = 0; i < axis.outer; ++i, y += axis.length) {
      for_each_chunk(axis.length, [y, value = x[i]](auto at) HWY_ATTR { at.store(all(value), y); });
    }
    return;
  }
  for (int i = 0; i < axis.outer; ++i, x += axis.inner) {
    for (int copy = 0; copy < axis.length; ++copy, y += axis.inner) {
      for_each_chunk(axis.inner, [=](auto at) HWY_ATTR { at.store(at.load(x), y); });
    }
  }
}

HWY_FLATTEN double sum_squares(const Real* x, int size) {
  double total = 0;
  for (int first = 0; first < size; first += terms_per_part * lanes) {
    V part = all(0);
    for_each_chunk(std::min(size - first, terms_per_part * lanes), [&](auto at) HWY_ATTR {
      const V values = at.load(x + first);
      part = hn::Add(part, hn::Mul(values, values));
    });
    total += Sum::of_lanes(part);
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
HWY_EXPORT(repeat_axis);
HWY_EXPORT(sum_squares);

void sum(In x, Around axis, Out y) {
  const int least = std::max(64, elements_per_thread / std::max(1, axis.length));
  split(axis.inner, least, [&](int first, int count) {
    HWY_DYNAMIC_DISPATCH(sum_axis)(x.data() + first, axis, count, y.data() + first);
  });
}

void max(In x, Around axis, Out y) { HWY_DYNAMIC_DISPATCH(max_axis)(x.data(), axis, y.data()); }

void repeat(In x, Around axis, Out y) {
  HWY_DYNAMIC_DISPATCH(repeat_axis)(x.data(), axis, y.data());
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
