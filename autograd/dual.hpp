#pragma once

// Forward mode. A dual number is a value together with its slopes with respect to N inputs, and
// each function applies the chain rule as it goes, so no tape is needed. The functions are those
// that a Var has, with the same slopes at their corners. They are vectorized, so sin and cos give
// NaN past simd::largest_angle. formula.hpp is what uses them.

#include <array>

#include "autograd/kernels/simd_math.hpp"

namespace tapewalk {

template <int N>
struct Dual {
  // What tanh, sigmoid and exp gave, in the order of their calls, so that a second run of the same
  // formula need not compute them again.
  struct Memo {
    Real* first;
    std::ptrdiff_t step;
    bool is_filled;
    int count = 0;
  };

  mutable Real value;  // Else GCC keeps a const Dual in memory, and vectorizes nothing.
  std::array<Real, N> slopes;
  unsigned inputs;  // A bit for each input that it depends on. The compiler works these out.
  Memo* memo;

  // A constant, or input number `input`. Adding -0 changes no number, so it costs nothing.
  TAPEWALK_INLINE Dual(Real number, int input = -1, Memo* kept = nullptr)
      : value(number), inputs(input < 0 ? 0 : 1U << input), memo(kept) {
    each([&](int k) { slopes[k] = k == input ? 1 : -0.0F; });
  }

  TAPEWALK_INLINE friend Dual operator+(Dual a, Dual b) {
    each([&](int k) { a.slopes[k] += b.slopes[k]; });
    return a.joined(a.value + b.value, b);
  }
  TAPEWALK_INLINE friend Dual operator*(Dual a, Dual b) {
    return a.chain(a.value * b.value, b.value) + b.chain(-0.0F, a.value);
  }
  TAPEWALK_INLINE friend Dual operator/(Dual a, Dual b) {
    const Real y = a.value / b.value, inverse = 1 / b.value;
    return a.steep(y, inverse) + b.steep(-0.0F, -y * inverse);
  }
  TAPEWALK_INLINE friend Dual operator-(Dual x) { return x.chain(-x.value, -1); }
  TAPEWALK_INLINE friend Dual operator-(Dual a, Dual b) { return a + -b; }
  TAPEWALK_INLINE friend Dual square(Dual x) { return x.chain(x.value * x.value, 2 * x.value); }
  TAPEWALK_INLINE Dual& operator+=(Dual b) { return *this = *this + b; }
  TAPEWALK_INLINE Dual& operator-=(Dual b) { return *this = *this - b; }
  TAPEWALK_INLINE Dual& operator*=(Dual b) { return *this = *this * b; }
  TAPEWALK_INLINE Dual& operator/=(Dual b) { return *this = *this / b; }

  TAPEWALK_INLINE friend Dual exp(Dual x) {
    const Real y = x.recall(simd::exp(x.value));
    return x.steep(y, y);
  }
  TAPEWALK_INLINE friend Dual log(Dual x) { return x.steep(simd::log(x.value), 1 / x.value); }
  TAPEWALK_INLINE friend Dual sqrt(Dual x) {
    const Real y = std::sqrt(x.value);
    return x.steep(y, 0.5F / y);
  }
  TAPEWALK_INLINE friend Dual pow(Dual x, Dual power) {
    const Real y = simd::pow(x.value, power.value);
    const Real lower = simd::pow(x.value, simd::select(power.value == 0, 0, power.value - 1));
    return x.steep(y, power.value * lower) + power.steep(-0.0F, y * log(where(x, x, 1)).value);
  }
  TAPEWALK_INLINE friend Dual sin(Dual x) {
    return x.chain(simd::sin(x.value), simd::cos(x.value));
  }
  TAPEWALK_INLINE friend Dual cos(Dual x) {
    return x.chain(simd::cos(x.value), -simd::sin(x.value));
  }
  TAPEWALK_INLINE friend Dual tanh(Dual x) {
    const Real y = x.recall(simd::tanh(x.value));
    return x.chain(y, 1 - y * y);
  }
  TAPEWALK_INLINE friend Dual sigmoid(Dual x) {
    const Real y = x.recall(simd::sigmoid(x.value));
    return x.chain(y, y * (1 - y));
  }
  TAPEWALK_INLINE friend Dual softplus(Dual x) {
    return x.chain(simd::softplus(x.value), simd::sigmoid(x.value));
  }
  TAPEWALK_INLINE friend Dual erf(Dual x) {
    return x.chain(simd::erf(x.value), simd::erf_slope * simd::exp_of_negative(-x.value * x.value));
  }
  TAPEWALK_INLINE friend Dual gelu(Dual x) {
    return x.chain(x.value * simd::gelu_gate(x.value), simd::gelu_slope(x.value));
  }

  // A comparison gives the constant 1 or 0. A choice takes the slopes of what it chose.
  TAPEWALK_INLINE friend Dual operator>(Dual a, Dual b) { return one_if(a.value > b.value); }
  TAPEWALK_INLINE friend Dual operator>=(Dual a, Dual b) { return one_if(a.value >= b.value); }
  TAPEWALK_INLINE friend Dual operator<(Dual a, Dual b) { return b > a; }
  TAPEWALK_INLINE friend Dual operator<=(Dual a, Dual b) { return b >= a; }
  TAPEWALK_INLINE friend Dual equal(Dual a, Dual b) { return one_if(a.value == b.value); }
  TAPEWALK_INLINE friend Dual detach(Dual x) { return x.value; }
  TAPEWALK_INLINE friend Dual where(Dual test, Dual a, Dual b) {
    each([&](int k) { a.slopes[k] = simd::select(test.value != 0, a.slopes[k], b.slopes[k]); });
    return a.joined(simd::select(test.value != 0, a.value, b.value), b);
  }
  TAPEWALK_INLINE friend Dual relu(Dual x) { return where(x <= 0, 0, x); }
  TAPEWALK_INLINE friend Dual abs(Dual x) { return where(x < 0, -x, relu(x)); }
  TAPEWALK_INLINE friend Dual minimum(Dual a, Dual b) { return -maximum(-a, -b); }
  TAPEWALK_INLINE friend Dual maximum(Dual a, Dual b) {
    return where(a > b, a, where(b > a, b, a / 2 + b / 2));
  }
  TAPEWALK_INLINE friend Dual clamp(Dual x, Real low, Real high) {
    return where(x < low, low, where(x > high, high, x));
  }

  // The chain rule: f(x), given f's value and its slope at x.
  TAPEWALK_INLINE Dual chain(Real y, Real slope) const {
    Dual f = *this;
    f.value = y;
    each([&](int k) { f.slopes[k] = inputs >> k & 1 ? slopes[k] * slope : -0.0F; });
    return f;
  }

  // The same for a slope that may be infinite. An input that does not move x cannot move f(x).
  TAPEWALK_INLINE Dual steep(Real y, Real slope) const {
    Dual f = chain(y, slope);
    each([&](int k) { f.slopes[k] = simd::select(slopes[k] == 0, -0.0F, f.slopes[k]); });
    return f;
  }

 private:
  // From a bool, GCC would make a branch, and then not vectorize a formula that chooses by it. From
  // a short it still sees that one_if(test) != 0 is the test itself.
  TAPEWALK_INLINE static Dual one_if(short test) { return test; }

  TAPEWALK_INLINE Dual joined(Real y, Dual other) {
    value = y;
    inputs |= other.inputs;
    if (memo == nullptr) memo = other.memo;
    return *this;
  }

  // Where the memo has the number already, the compiler drops the work of computing it.
  TAPEWALK_INLINE Real recall(Real computed) const {
    if (memo == nullptr) return computed;
    Real& kept = memo->first[memo->step * memo->count++];
    return memo->is_filled ? kept : kept = computed;
  }

  TAPEWALK_INLINE static void each(const auto& body) {
#pragma GCC unroll 16
    for (int k = 0; k < N; ++k) body(k);
  }
};

}  // namespace tapewalk
