#pragma once

#include "autograd/kernels/kernels.hpp"
#include "nn/optimizer.hpp"

namespace tapewalk {

struct SgdOptions {
  double momentum = 0, weight_decay = 0;
};

//   velocity = momentum velocity + g + weight_decay w
//   w = w - learning_rate velocity
class SGD : public Optimizer {
 public:
  SGD(const std::vector<NamedParameter>& parameters, double rate, SgdOptions options = {})
      : Optimizer(parameters, rate), options_(options) {
    require_fraction("momentum", options.momentum);
    require_not_negative("weight_decay", options.weight_decay);
  }

 protected:
  void update(Slot& slot, double scale) override {
    kernels::momentum_update({scale, options_.momentum, options_.weight_decay, learning_rate},
                             slot.gradient, slot.first_moment, slot.parameter->edit());
  }

 private:
  SgdOptions options_;
};

}  // namespace tapewalk
