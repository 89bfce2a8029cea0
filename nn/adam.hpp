#pragma once

#include "nn/optimizer.hpp"

namespace tapewalk {

struct AdamOptions {
  double beta1 = 0.9, beta2 = 0.999, epsilon = 1e-8;
};

// Steps along the running mean of the gradient, divided by its running root mean square.
class Adam : public Optimizer {
 public:
  explicit Adam(const std::vector<NamedParameter>& parameters, double rate = 1e-3,
                AdamOptions options = {});

 protected:
  void update(Slot& slot, double scale) override;

  AdamOptions options_;
  double weight_decay_ = 0;
};

// Adam that also shrinks each weight by learning_rate * weight_decay at every step.
class AdamW : public Adam {
 public:
  explicit AdamW(const std::vector<NamedParameter>& parameters, double rate = 1e-3,
                 double weight_decay = 1e-2, AdamOptions options = {})
      : Adam(parameters, rate, options) {
    require_not_negative("weight_decay", weight_decay);
    weight_decay_ = weight_decay;
  }
};

}  // namespace tapewalk
