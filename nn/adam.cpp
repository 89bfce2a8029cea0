#include "nn/adam.hpp"

#include <cmath>

#include "autograd/kernels/kernels.hpp"

namespace tapewalk {

Adam::Adam(const std::vector<NamedParameter>& parameters, double rate, AdamOptions options)
    : Optimizer(parameters, rate), options_(options) {
  require_fraction("beta1", options.beta1);
  require_fraction("beta2", options.beta2);
  require_not_negative("epsilon", options.epsilon);
}

//   m = beta1 m + (1 - beta1) g
//   v = beta2 v + (1 - beta2) g^2
//   w = w - learning_rate m' / (sqrt(v') + epsilon)
// Both means start at 0, so after t steps they fall short by the factor 1 - beta^t. Dividing by
// that gives m' and v'.
void Adam::update(Slot& slot, double scale) {
  const auto shortfall = [&](double beta) { return 1 - std::pow(beta, slot.steps); };
  kernels::adaptive_update({.gradient_scale = scale,
                            .beta1 = options_.beta1,
                            .beta2 = options_.beta2,
                            .weight_scale = 1 - learning_rate * weight_decay_,
                            .rate = learning_rate / shortfall(options_.beta1),
                            .root_scale = 1 / std::sqrt(shortfall(options_.beta2)),
                            .epsilon = options_.epsilon},
                           slot.gradient, slot.first_moment, slot.second_moment,
                           slot.parameter->edit());
}

}  // namespace tapewalk
