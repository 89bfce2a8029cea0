#include "nn/rmsprop.hpp"

#include "autograd/kernels/loops.hpp"

namespace tapewalk {

RMSprop::RMSprop(const std::vector<NamedParameter>& parameters, double rate, RmspropOptions options)
    : Optimizer(parameters, rate), options_(options) {
  require_fraction("alpha", options.alpha);
  require_not_negative("epsilon", options.epsilon);
}

void RMSprop::update(Slot& slot, double scale) {
  const Real rate = rate_of(slot), decay = slot.weight_decay, clip = scale;
  const Real fresh = 1 - options_.alpha, epsilon = options_.epsilon;
  const Real* gradient = slot.gradient.data();
  Real* v = slot.second_moment.begin();
  Real* w = slot.parameter->edit().begin();
  kernels::for_each(slot.second_moment.size(), [=](auto i) {
    const Real g = clip * gradient[i] + decay * w[i];
    v[i] = flush_tiny((1 - fresh) * v[i] + fresh * g * g);
    w[i] -= rate * g / (std::sqrt(v[i]) + epsilon);
  });
}

}  // namespace tapewalk
