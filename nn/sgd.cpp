#include "nn/sgd.hpp"

#include "autograd/kernels/loops.hpp"

namespace tapewalk {

SGD::SGD(const std::vector<NamedParameter>& parameters, double rate, SgdOptions options)
    : Optimizer(parameters, rate), momentum_(options.momentum) {
  require_fraction("momentum", options.momentum);
  set_weight_decay(parameters, options.weight_decay);
}

void SGD::update(Slot& slot, double scale) {
  const Real rate = rate_of(slot), decay = slot.weight_decay, momentum = momentum_, clip = scale;
  const Real* gradient = slot.gradient.data();
  Real* velocity = slot.first_moment.begin();
  Real* w = slot.parameter->edit().begin();
  kernels::for_each(slot.first_moment.size(), [=](auto i) {
    velocity[i] = flush_tiny(momentum * velocity[i] + clip * gradient[i] + decay * w[i]);
    w[i] -= rate * velocity[i];
  });
}

}  // namespace tapewalk
