#pragma once

// The functions of <cmath>, written so that a loop which calls them can be vectorized: with no
// table, call or branch. std::exp takes one number at a
// time; simd::exp takes eight or sixteen. Each is right to a few roundings over all the floats.
// Where Real is a double they are the C library's.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "base/inline.hpp"
#include "base/real.hpp"

namespace tapewalk::simd {

inline constexpr bool is_double = sizeof(Real) == 8;

// condition ? a : b, by masks. A compiler may turn several ?: into branches that it cannot
// vectorize.
TAPEWALK_INLINE Real select(bool condition, Real a, Real b) {
  using Bits = std::conditional_t<is_double, std::uint64_t, std::uint32_t>;
  const Bits mask = -static_cast<Bits>(condition);
  return std::bit_cast<Real>((std::bit_cast<Bits>(a) & mask) | (std::bit_cast<Bits>(b) & ~mask));
}

// c0 + c1 x + c2 x^2 + ..., as (c0 + c1 x) + x^2 (...), whose pairs need not wait for each other.
template <class Number, class... Rest>
TAPEWALK_INLINE Number polynomial(Number x, double c0, double c1, Rest... rest) {
  const Number pair = static_cast<Number>(c0) + static_cast<Number>(c1) * x;
  if constexpr (sizeof...(rest) == 0) {
    return pair;
  } else if constexpr (sizeof...(rest) == 1) {
    return pair + x * x * static_cast<Number>((rest + ...));
  } else {
    return pair + x * x * polynomial(x, rest...);
  }
}

// Adding one of these to a small number rounds it to a whole one, which is then the sum's low bits.
inline constexpr float float_rounder = 0x1.8p23F;
inline constexpr double double_rounder = 0x1.8p52;

// e^x = 2^n e^r, with n whole and r = x - n log 2 small. The low bits of `n` are n.
struct PowerOfTwo {
  std::uint32_t n;
  float rest;
};
TAPEWALK_INLINE PowerOfTwo split_exp(float x) {
  const float rounded = x * std::numbers::log2e_v<float> + float_rounder;
  const float n = rounded - float_rounder;
  const float r = x - n * 0.693359375F + n * 2.12194440e-4F;
  // Taylor's series, with its error evened out over the range of r.
  return {std::bit_cast<std::uint32_t>(rounded),
          polynomial(r, 1, 1, 0.49999994, 0.16666521, 0.04166839, 0.00836871, 0.00138146)};
}

// 2^n is applied in two halves, so that neither overflows before the result does.
TAPEWALK_INLINE Real exp(Real x) {
  if constexpr (is_double) return std::exp(x);
  const auto [n, rest] = split_exp(x);
  const std::uint32_t both = n + 2 * 127, half = both / 2;
  const float y =
      rest * std::bit_cast<float>(half << 23) * std::bit_cast<float>((both - half) << 23);
  return select(x < -104, 0, select(x > 89, INFINITY, y));
}

// Quicker, for an x of at most 0. A result among the subnormal numbers becomes 0.
TAPEWALK_INLINE Real exp_of_negative(Real x) {
  if constexpr (is_double) return std::exp(x);
  const auto [n, rest] = split_exp(x);
  return select(x < -87, 0, rest * std::bit_cast<float>((n + 127) << 23));
}

// x = 2^exponent fraction, with the fraction from sqrt(1/2) to sqrt(2), for a finite x above 0.
struct Factors {
  float exponent, fraction;
};
TAPEWALK_INLINE Factors factors_of(float x) {
  constexpr auto lowest = std::bit_cast<std::uint32_t>(std::numbers::sqrt2_v<float> / 2);
  const bool is_subnormal = x < std::numeric_limits<float>::min();
  const float normal = x * select(is_subnormal, 0x1p23F, 1);
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(normal) - lowest;
  const float exponent = (static_cast<std::int32_t>(bits) >> 23) - select(is_subnormal, 23, 0);
  return {exponent, std::bit_cast<float>((bits & 0x7fffff) + lowest)};
}

// log f = 2 (s + s^3/3 + s^5/5 + ...), with s = (f - 1) / (f + 1).
TAPEWALK_INLINE Real log(Real x) {
  if constexpr (is_double) return std::log(x);
  const auto [exponent, fraction] = factors_of(static_cast<float>(x));
  const float s = (fraction - 1) / (fraction + 1);
  const float y = exponent * std::numbers::ln2_v<float> +
                  s * polynomial(s * s, 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9);
  return select(x > 0, select(x < infinity, y, INFINITY), select(x == 0, -INFINITY, NAN));
}

// log(1 + x), with a correction for what rounding 1 + x loses of a small x.
TAPEWALK_INLINE Real log1p(Real x) {
  if constexpr (is_double) return std::log1p(x);
  const Real sum = 1 + x;
  const Real correction = (x - (sum - 1)) / sum;
  return log(sum) + select(std::abs(correction) < 1, correction, 0);
}

// |x|^y = 2^(y log2 |x|), as in exp and log but in double, so that 3^2 is exactly 9.
TAPEWALK_INLINE Real pow(Real x, Real y) {
  if constexpr (is_double) return std::pow(x, y);
  const Real size = std::abs(x);
  const auto [exponent, fraction] = factors_of(static_cast<float>(size));
  const double s = (fraction - 1.0) / (fraction + 1.0);
  const double power =
      y * (exponent + std::numbers::log2e * s *
                          polynomial(s * s, 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13));
  const double rounded = power + double_rounder;
  const double series =
      polynomial((power - (rounded - double_rounder)) * std::numbers::ln2, 1, 1, 1. / 2, 1. / 6,
                 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320);
  const auto scale = std::bit_cast<double>((std::bit_cast<std::uint64_t>(rounded) + 1023) << 52);

  const auto rough = static_cast<float>(power);
  const bool is_extreme = (std::abs(rough) > 200) | (size == 0) | (size == infinity);
  const float result = select(is_extreme, select(rough > 0, INFINITY, 0), series * scale);
  const float of_negative =
      select(y != std::trunc(y), NAN, select(y / 2 != std::trunc(y / 2), -result, result));
  return select((x == 1) | (y == 0), 1,
                select(std::isunordered(x, y), NAN, select(x < 0, of_negative, result)));
}

// Past this size, sin and cos give NaN: the turns can no longer be counted exactly.
inline constexpr Real largest_angle = is_double ? infinity : 1e8;

// sin(x + shift pi) = (-1)^n sin r, with n whole and r = x + (shift - n) pi from -pi/2 to pi/2.
TAPEWALK_INLINE float shifted_sin(float x, double shift) {
  const double rounded = x * std::numbers::inv_pi + shift + double_rounder;
  const auto r = static_cast<float>(x + (shift - (rounded - double_rounder)) * std::numbers::pi);
  const float y = r * polynomial(r * r, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880,
                                 -1. / 39916800, 1. / 6227020800);
  const float bounded = select(std::abs(y) > 1, std::copysign(1.0F, y), y);
  const auto minus_if_odd = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(rounded)) << 31;
  return select(std::abs(x) > largest_angle, NAN,
                std::bit_cast<float>(std::bit_cast<std::uint32_t>(bounded) ^ minus_if_odd));
}
TAPEWALK_INLINE Real sin(Real x) { return is_double ? std::sin(x) : shifted_sin(x, 0); }
TAPEWALK_INLINE Real cos(Real x) { return is_double ? std::cos(x) : shifted_sin(x, 0.5); }

// x P(x^2) / Q(x^2): a minimax fit on [0, 9], within 2.2e-8 of tanh before rounding. It needs no
// exp. Past 7.5, tanh is 1 to within the rounding of that formula.
TAPEWALK_INLINE Real tanh(Real x) {
  if constexpr (is_double) return std::tanh(x);
  const Real s = x * x;
  const Real p =
      (((0.0171944769F * s + 26.4727439F) * s + 4483.17298F) * s + 171485.46F) * s + 1281273.98F;
  const Real q = (((s + 421.672241F) * s + 33172.4491F) * s + 598576.636F) * s + 1281273.98F;
  return select(s > 7.5F * 7.5F, std::copysign(Real{1}, x), x * p / q);
}

// 1 / (1 + e^-x), written with e^-|x|, which cannot overflow.
TAPEWALK_INLINE Real sigmoid(Real x) {
  const Real e = exp(-std::abs(x));
  return select(x < 0, e, 1) / (1 + e);
}

// log(1 + e^x) = max(x, 0) + log(1 + e^-|x|)
TAPEWALK_INLINE Real softplus(Real x) { return select(x < 0, 0, x) + log1p(exp(-std::abs(x))); }

inline constexpr Real erf_slope = 2 * std::numbers::inv_sqrtpi;  // At 0.

// By Abramowitz and Stegun's formula 7.1.26. Near 0, where that would cancel, by Taylor's series.
TAPEWALK_INLINE Real erf(Real x) {
  if constexpr (is_double) return std::erf(x);
  const Real near =
      erf_slope * x *
      polynomial(x * x, 1, -1. / 3, 1. / 10, -1. / 42, 1. / 216, -1. / 1320, 1. / 9360);
  const Real t = 1 / polynomial(std::abs(x), 1, 0.3275911);
  const Real tail =
      t * polynomial(t, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429);
  const Real far = std::copysign(1 - tail * exp_of_negative(-x * x), x);
  return select(std::abs(x) < 0.625F, near, far);
}

// GELU's two functions have no exp, which halves their cost. Their errors are a rounding of 1,
// however small the result, which is all that an activation needs.
// This is the standard normal's distribution function Phi, as 1/2 + x P(x^2) / Q(x^2): a minimax
// fit on [0, 5.4], within 6e-9 before rounding. Past 5.2, Phi is 0 or 1 to within a rounding of 1.
TAPEWALK_INLINE Real gelu_gate(Real x) {
  if constexpr (is_double) return std::erfc(-x / std::numbers::sqrt2) / 2;
  const Real p = polynomial(x * x, 0.398942245, 0.0333722941, 0.00465085524, 0.000164322368,
                            6.36002475e-06, 2.33866864e-08);
  const Real q =
      polynomial(x * x, 1, 0.250318025, 0.028378725, 0.00185898529, 7.24004019e-05, 1.21658994e-06);
  return 0.5F + select(std::abs(x) > 5.2F, std::copysign(Real{0.5}, x), x * p / q);
}

// Phi(x) + x Phi'(x), fitted in the same way on [0, 6], within 1.3e-7.
TAPEWALK_INLINE Real gelu_slope(Real x) {
  if constexpr (is_double) return gelu_gate(x) + x * erf_slope / std::sqrt(8) * exp(x * x / -2);
  const Real p = polynomial(x * x, 0.797884532, -0.0307434073, 0.0142091706, 2.41849654e-05,
                            3.58505587e-05, 1.90884756e-07);
  const Real q =
      polynomial(x * x, 1, 0.294805735, 0.0410647124, 0.0035287633, 0.000193520124, 8.88746736e-06);
  return 0.5F + select(std::abs(x) > 6, std::copysign(Real{0.5}, x), x * p / q);
}

}  // namespace tapewalk::simd
