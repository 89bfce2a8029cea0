// The optimizers' updates, each in one pass over the weights.

#include <limits>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/update.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// A moment that only decays would end among the subnormal numbers, on which many processors are a
// hundred times slower. It is set to zero well before.
HWY_INLINE V flush_tiny(V x) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), all(std::numeric_limits<Real>::min() * 1e6)), x);
}

HWY_FLATTEN void adaptive(AdaptiveStep step, const Real* gradient, Real* m, Real* v, Real* w,
                          int size) {
  for_each_chunk(size, [=](auto at) HWY_ATTR {
    const V g = all(step.gradient_scale) * at.load(gradient);
    const V mean = all(step.beta1) * at.load(m) + all(1 - step.beta1) * g;
    const V square = all(step.beta2) * at.load(v) + all(1 - step.beta2) * g * g;
    const V root = hn::Sqrt(square) * all(step.root_scale) + all(step.epsilon);
    at.store(flush_tiny(mean), m);
    at.store(flush_tiny(square), v);
    at.store(all(step.weight_scale) * at.load(w) - all(step.rate) * mean / root, w);
  });
}

HWY_FLATTEN void with_momentum(MomentumStep step, const Real* gradient, Real* v, Real* w,
                               int size) {
  for_each_chunk(size, [=](auto at) HWY_ATTR {
    const V g = all(step.gradient_scale) * at.load(gradient) + all(step.weight_decay) * at.load(w);
    const V velocity = all(step.momentum) * at.load(v) + g;
    at.store(flush_tiny(velocity), v);
    at.store(at.load(w) - all(step.rate) * velocity, w);
  });
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(adaptive);
HWY_EXPORT(with_momentum);

void adaptive_update(const AdaptiveStep& step, In gradient, Out m, Out v, Out w) {
  split(static_cast<int>(w.size()), elements_per_thread, [&](int i, int count) {
    const auto update = HWY_DYNAMIC_DISPATCH(adaptive);
    update(step, gradient.data() + i, m.data() + i, v.data() + i, w.data() + i, count);
  });
}

void momentum_update(const MomentumStep& step, In gradient, Out v, Out w) {
  split(static_cast<int>(w.size()), elements_per_thread, [&](int i, int count) {
    const auto update = HWY_DYNAMIC_DISPATCH(with_momentum);
    update(step, gradient.data() + i, v.data() + i, w.data() + i, count);
  });
}

}  // namespace tapewalk::kernels
#endif
