// The elementwise functions, each on one vector. Highway's exp, log, sin and cos promise nothing
// outside a range, so the rest of the number line is handled here as the C library would.
#if defined(TAPEWALK_FUNCTIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPEWALK_FUNCTIONS_INL
#undef TAPEWALK_FUNCTIONS_INL
#else
#define TAPEWALK_FUNCTIONS_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <numbers>

#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE::of {

inline constexpr bool single_precision = sizeof(Real) == 4;

// c0 + x (c1 + x (c2 + ...))
template <class... Rest>
HWY_INLINE V polynomial(V x, double c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return all(c0);
  } else {
    return hn::MulAdd(x, polynomial(x, rest...), all(c0));
  }
}

template <class Function>
HWY_NOINLINE void lane_by_lane(Real* values, Function f) {
  for (int i = 0; i < lanes; ++i) values[i] = f(values[i]);
}

// `result`, except that the lanes in `mask` take f(x) from the C library.
template <class Function>
HWY_INLINE V except_in(hn::Mask<D> mask, V x, Function f, V result) {
  if (HWY_LIKELY(hn::AllFalse(d, mask))) return result;
  Real values[lanes];
  hn::StoreU(x, d, values);
  lane_by_lane(values, f);
  return hn::IfThenElse(mask, hn::LoadU(d, values), result);
}

HWY_INLINE V add(V a, V b) { return hn::Add(a, b); }
HWY_INLINE V subtract(V a, V b) { return hn::Sub(a, b); }
HWY_INLINE V multiply(V a, V b) { return hn::Mul(a, b); }
HWY_INLINE V divide(V a, V b) { return hn::Div(a, b); }
HWY_INLINE V greater(V a, V b) { return hn::IfThenElseZero(hn::Gt(a, b), all(1)); }
HWY_INLINE V equal(V a, V b) { return hn::IfThenElseZero(hn::Eq(a, b), all(1)); }
HWY_INLINE V step(V a, V b) { return hn::IfThenElse(hn::Eq(a, b), all(0.5), greater(a, b)); }
HWY_INLINE V keep_if_positive(V a, V b) { return hn::IfThenElseZero(hn::Gt(b, all(0)), a); }
HWY_INLINE V times_sign(V a, V b) {
  return hn::Mul(a, hn::Sub(greater(b, all(0)), greater(all(0), b)));
}
HWY_INLINE V sigmoid_slope(V a, V b) { return hn::Mul(hn::Mul(a, b), hn::Sub(all(1), b)); }
HWY_INLINE V tanh_slope(V a, V b) { return hn::Mul(a, hn::NegMulAdd(b, b, all(1))); }

// A NaN in either operand gives NaN, which the processor's own minimum does not promise.
HWY_INLINE V minimum(V a, V b) { return hn::IfThenElse(hn::Or(hn::Lt(b, a), hn::IsNaN(b)), b, a); }
HWY_INLINE V maximum(V a, V b) { return hn::IfThenElse(hn::Or(hn::Gt(b, a), hn::IsNaN(b)), b, a); }

HWY_INLINE V negate(V x) { return hn::Neg(x); }
HWY_INLINE V abs(V x) { return hn::Abs(x); }
HWY_INLINE V sqrt(V x) { return hn::Sqrt(x); }
HWY_INLINE V relu(V x) { return hn::IfThenZeroElse(hn::Lt(x, all(0)), x); }

HWY_INLINE V exp(V x) {
  const V inside = hn::Min(hn::Max(x, all(-1001)), all(single_precision ? 104 : 706));
  const auto outside = hn::Or(hn::Gt(x, inside), hn::IsNaN(x));
  return except_in(
      outside, x, [](Real v) { return std::exp(v); }, hn::Exp(d, inside));
}

HWY_INLINE V log(V x) {
  const auto inside = hn::And(hn::Gt(x, all(0)), hn::IsFinite(x));
  const V result = hn::Log(d, hn::IfThenElse(inside, x, all(1)));
  return except_in(
      hn::Not(inside), x, [](Real v) { return std::log(v); }, result);
}

HWY_INLINE V sin(V x) {
  const auto inside = hn::Lt(hn::Abs(x), all(1000));
  const V result = hn::Sin(d, hn::IfThenElseZero(inside, x));
  return except_in(
      hn::Not(inside), x, [](Real v) { return std::sin(v); }, result);
}

HWY_INLINE V cos(V x) {
  const auto inside = hn::Lt(hn::Abs(x), all(1000));
  const V result = hn::Cos(d, hn::IfThenElseZero(inside, x));
  return except_in(
      hn::Not(inside), x, [](Real v) { return std::cos(v); }, result);
}

// In float, x P(x^2) / Q(x^2): a minimax fit on [0, 9], within 2.2e-8 of tanh before rounding. It
// needs no exp. Past 8, tanh is 1 to within the rounding of that formula.
HWY_INLINE V tanh(V x) {
  const auto saturated = hn::Gt(hn::Abs(x), all(single_precision ? 8 : 19));
  if constexpr (single_precision) {
    const V square = hn::Mul(x, x);
    const V p = polynomial(square, 1, 0.13383980494669118, 0.0034989963442246357,
                           2.06612670608091e-05, 1.3419828316597437e-08);
    const V q = polynomial(square, 1, 0.4671730197662622, 0.02589020738688406,
                           0.0003291038814234031, 7.804731957440865e-07);
    return hn::IfThenElse(saturated, hn::CopySignToAbs(all(1), x), hn::Div(hn::Mul(x, p), q));
  } else {
    const V y = hn::IfThenElse(saturated, hn::CopySignToAbs(all(1), x), hn::Tanh(d, x));
    return hn::IfThenElse(hn::IsNaN(x), x, y);
  }
}

// 1 / (1 + e^-x), written with e^-|x|, which cannot overflow.
HWY_INLINE V sigmoid(V x) {
  const V e = exp(hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, all(0)), e, all(1)), hn::Add(e, all(1)));
}

// log(1 + e^x) = max(x, 0) + log(1 + e^-|x|)
HWY_INLINE V softplus(V x) { return hn::Add(relu(x), hn::Log1p(d, exp(hn::Neg(hn::Abs(x))))); }

// In float, Abramowitz and Stegun's formula 7.1.26, within 1.5e-7 before rounding.
HWY_INLINE V erf(V x) {
  if constexpr (single_precision) {
    const V t = hn::Div(all(1), polynomial(hn::Abs(x), 1, 0.3275911));
    const V p = polynomial(t, 0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429);
    return hn::CopySign(hn::NegMulAdd(p, exp(hn::Neg(hn::Mul(x, x))), all(1)), x);
  } else {
    return except_in(
        hn::FirstN(d, lanes), x, [](Real v) { return std::erf(v); }, x);
  }
}

// The standard normal's distribution function Phi, and its density phi.
HWY_INLINE V normal_below(V x) {
  return polynomial(erf(hn::Mul(x, all(1 / std::numbers::sqrt2))), 0.5, 0.5);
}
HWY_INLINE V normal_density(V x) {
  return hn::Mul(exp(hn::Mul(hn::Mul(x, x), all(-0.5))),
                 all(std::numbers::inv_sqrtpi / std::numbers::sqrt2));
}

HWY_INLINE V gelu(V x) { return hn::Mul(x, normal_below(x)); }
HWY_INLINE V gelu_slope(V a, V b) {
  return hn::Mul(a, hn::MulAdd(b, normal_density(b), normal_below(b)));
}

}  // namespace tapewalk::kernels::HWY_NAMESPACE::of
HWY_AFTER_NAMESPACE();

#endif
