#include "nn/adam.hpp"

#include <cmath>

#include "autograd/kernels/loops.hpp"

namespace tapewalk {

// The base class, Optimizer, keeps a Slot for each parameter: a pointer to it, and two moments.
Adam::Adam(const std::vector<NamedParameter>& parameters, double rate, AdamOptions options)
    : Optimizer(parameters, rate), options_(options) {
  require_fraction("beta1", options.beta1);
  require_fraction("beta2", options.beta2);
  require_not_negative("epsilon", options.epsilon);
}

// Optimizer::step(gradients, max_norm) points each slot's `gradient` at gradients[parameter], adds
// 1 to its `steps`, and calls this. It returns the norm of all the gradients together, and `scale`
// is min(1, max_norm / norm). rate_of is the learning rate, and a weight_decay pulls w towards 0.
//
// m and v are running means of the gradient and of its square. Both start at 0, so after t steps
// they fall short by the factor 1 - beta^t, which the corrections make up for. Then
// w -= rate m / (sqrt(v) + epsilon). pow1_ is pow, and flush_tiny makes a tiny number 0, for speed.
void Adam::update(Slot& slot, double scale) {
  const Real beta1 = options_.beta1, rest1 = 1 - options_.beta1;
  const Real beta2 = options_.beta2, rest2 = 1 - options_.beta2;
  const Real m_correction = 1 / (1 - pow1_(options_.beta1, slot.steps));
  const Real root_correction = 1 / std::sqrt(1 - pow2_(options_.beta2, slot.steps));
  const Real rate = rate_of(slot), epsilon = options_.epsilon, clip = scale;
  const Real shrink = 1 - rate_of(slot) * slot.weight_decay;

  const Real* gradient = slot.gradient.data();
  Real* m = slot.first_moment.begin();
  Real* v = slot.second_moment.begin();
  Real* w = slot.parameter->edit().begin();  // The layer's own numbers, changed in place.
  kernels::for_each(slot.first_moment.size(), [=](auto i) {
    const Real g = clip * gradient[i];
    m[i] = flush_tiny(beta1 * m[i] + rest1 * g);
    v[i] = flush_tiny(beta2 * v[i] + rest2 * g * g);
    w[i] =
        shrink * w[i] - rate * m_correction * m[i] / (std::sqrt(v[i]) * root_correction + epsilon);
  });
}

}  // namespace tapewalk
