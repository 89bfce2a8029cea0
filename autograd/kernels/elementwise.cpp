// Applies the functions of functions-inl.hpp to whole arrays.

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/elementwise.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/functions-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

template <V (*F)(V)>
HWY_NOINLINE HWY_FLATTEN void apply(const Real* x, Real* y, int size) {
  for_each_chunk(size, [=](auto at) HWY_ATTR { at.store(F(at.load(x)), y); });
}

template <V (*F)(V, V)>
HWY_NOINLINE HWY_FLATTEN void apply(In a, In b, Real* y) {
  const int size = static_cast<int>(a.size() == 1 ? b.size() : a.size());
  if (size == 1) {
    *y = hn::GetLane(F(hn::Set(d, a[0]), hn::Set(d, b[0])));
  } else if (a.size() == 1) {
    const V left = hn::Set(d, a[0]);
    for_each_chunk(size, [=](auto at) HWY_ATTR { at.store(F(left, at.load(b.data())), y); });
  } else if (b.size() == 1) {
    const V right = hn::Set(d, b[0]);
    for_each_chunk(size, [=](auto at) HWY_ATTR { at.store(F(at.load(a.data()), right), y); });
  } else {
    for_each_chunk(size,
                   [=](auto at) HWY_ATTR { at.store(F(at.load(a.data()), at.load(b.data())), y); });
  }
}

void map_unary(Unary f, const Real* x, Real* y, int size) {
  // clang-format off
  switch (f) {
    case Unary::negate:   return apply<of::negate>(x, y, size);
    case Unary::abs:      return apply<of::abs>(x, y, size);
    case Unary::sqrt:     return apply<of::sqrt>(x, y, size);
    case Unary::exp:      return apply<of::exp>(x, y, size);
    case Unary::log:      return apply<of::log>(x, y, size);
    case Unary::sin:      return apply<of::sin>(x, y, size);
    case Unary::cos:      return apply<of::cos>(x, y, size);
    case Unary::tanh:     return apply<of::tanh>(x, y, size);
    case Unary::sigmoid:  return apply<of::sigmoid>(x, y, size);
    case Unary::relu:     return apply<of::relu>(x, y, size);
    case Unary::softplus: return apply<of::softplus>(x, y, size);
    case Unary::erf:      return apply<of::erf>(x, y, size);
    case Unary::gelu:     return apply<of::gelu>(x, y, size);
  }
  // clang-format on
}

void map_binary(In a, In b, Real* y, Binary f) {
  // clang-format off
  switch (f) {
    case Binary::add:              return apply<of::add>(a, b, y);
    case Binary::subtract:         return apply<of::subtract>(a, b, y);
    case Binary::multiply:         return apply<of::multiply>(a, b, y);
    case Binary::divide:           return apply<of::divide>(a, b, y);
    case Binary::minimum:          return apply<of::minimum>(a, b, y);
    case Binary::maximum:          return apply<of::maximum>(a, b, y);
    case Binary::greater:          return apply<of::greater>(a, b, y);
    case Binary::equal:            return apply<of::equal>(a, b, y);
    case Binary::step:             return apply<of::step>(a, b, y);
    case Binary::keep_if_positive: return apply<of::keep_if_positive>(a, b, y);
    case Binary::times_sign:       return apply<of::times_sign>(a, b, y);
    case Binary::tanh_slope:       return apply<of::tanh_slope>(a, b, y);
    case Binary::sigmoid_slope:    return apply<of::sigmoid_slope>(a, b, y);
    case Binary::gelu_slope:       return apply<of::gelu_slope>(a, b, y);
  }
  // clang-format on
}

// A whole exponent by repeated squaring, x^5 = x (x^2)^2, which also serves a negative x.
// Any other as e^(exponent log x).
HWY_FLATTEN void map_power(const Real* x, Real exponent, Real* y, int size) {
  const bool whole = exponent == std::trunc(exponent) && std::abs(exponent) < 1e9;
  for_each_chunk(size, [=](auto at) HWY_ATTR {
    V base = at.load(x);
    if (!whole) return at.store(of::exp(hn::Mul(all(exponent), of::log(base))), y);
    V product = all(1);
    for (int bits = static_cast<int>(std::abs(exponent)); bits != 0; bits /= 2) {
      if (bits % 2 == 1) product = hn::Mul(product, base);
      base = hn::Mul(base, base);
    }
    at.store(exponent < 0 ? hn::Div(all(1), product) : product, y);
  });
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(map_unary);
HWY_EXPORT(map_binary);
HWY_EXPORT(map_power);

void map(Unary f, In x, Out y) {
  split(static_cast<int>(y.size()), elements_per_thread, [=](int first, int count) {
    HWY_DYNAMIC_DISPATCH(map_unary)(f, x.data() + first, y.data() + first, count);
  });
}

void map(Binary f, In a, In b, Out y) {
  split(static_cast<int>(y.size()), elements_per_thread, [=](int first, int count) {
    const auto part = [=](In operand) {
      return operand.size() == 1 ? operand : operand.subspan(first, count);
    };
    HWY_DYNAMIC_DISPATCH(map_binary)(part(a), part(b), y.data() + first, f);
  });
}

void power(In x, Real exponent, Out y) {
  split(static_cast<int>(y.size()), elements_per_thread, [=](int first, int count) {
    HWY_DYNAMIC_DISPATCH(map_power)(x.data() + first, exponent, y.data() + first, count);
  });
}

}  // namespace tapewalk::kernels
#endif
