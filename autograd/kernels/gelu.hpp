#pragma once

// GELU's two functions without an exp, which halves their cost. Their errors are a rounding of 1,
// however small the result, which is all that an activation needs.

#include "autograd/kernels/simd_math.hpp"

namespace tapewalk::simd {

// The standard normal's distribution function Phi, as 1/2 + x P(x^2) / Q(x^2): a minimax fit on
// [0, 5.4], within 6e-9 before rounding. Past 5.2, Phi is 0 or 1 to within a rounding of 1.
TAPEWALK_INLINE Real gelu_gate(Real x) {
  if constexpr (is_double) return normal_cdf(x);
  const Real p = polynomial(x * x, 0.398942245, 0.0333722941, 0.00465085524, 0.000164322368,
                            6.36002475e-06, 2.33866864e-08);
  const Real q =
      polynomial(x * x, 1, 0.250318025, 0.028378725, 0.00185898529, 7.24004019e-05, 1.21658994e-06);
  return 0.5F + select(std::abs(x) > 5.2F, std::copysign(Real{0.5}, x), x * p / q);
}

// Phi(x) + x Phi'(x), fitted in the same way on [0, 6], within 1.3e-7.
TAPEWALK_INLINE Real gelu_slope(Real x) {
  if constexpr (is_double) return normal_cdf(x) + x * normal_pdf(x);
  const Real p = polynomial(x * x, 0.797884532, -0.0307434073, 0.0142091706, 2.41849654e-05,
                            3.58505587e-05, 1.90884756e-07);
  const Real q =
      polynomial(x * x, 1, 0.294805735, 0.0410647124, 0.0035287633, 0.000193520124, 8.88746736e-06);
  return 0.5F + select(std::abs(x) > 6, std::copysign(Real{0.5}, x), x * p / q);
}

}  // namespace tapewalk::simd
