#pragma once

#include "autograd/kernels/kernels.hpp"
#include "nn/optimizer.hpp"

namespace tapewalk {

struct RmspropOptions {
  double alpha = 0.99, epsilon = 1e-8;
};

//   v = alpha v + (1 - alpha) g^2
//   w = w - learning_rate g / (sqrt(v) + epsilon)
// That is Adam with beta1 = 0 and no correction of the start.
class RMSprop : public Optimizer {
 public:
  explicit RMSprop(const std::vector<NamedParameter>& parameters, double rate = 1e-2,
                   RmspropOptions options = {})
      : Optimizer(parameters, rate), options_(options) {
    require_fraction("alpha", options.alpha);
    require_not_negative("epsilon", options.epsilon);
  }

 protected:
  void update(Slot& slot, double scale) override {
    kernels::adaptive_update({.gradient_scale = scale,
                              .beta1 = 0,
                              .beta2 = options_.alpha,
                              .weight_scale = 1,
                              .rate = learning_rate,
                              .root_scale = 1,
                              .epsilon = options_.epsilon},
                             slot.gradient, slot.first_moment, slot.second_moment,
                             slot.parameter->edit());
  }

 private:
  RmspropOptions options_;
};

}  // namespace tapewalk
