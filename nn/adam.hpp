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

 private:
  // std::pow, which keeps its result for the next parameter: that is mostly at the same step.
  struct Pow {
    double base = 0, exponent = 0, result = 1;
    double operator()(double x, double y) {
      if (x != base || y != exponent) *this = {x, y, std::pow(x, y)};
      return result;
    }
  } pow1_, pow2_;
};

// Adam that also shrinks each weight by learning_rate * weight_decay at every step.
class AdamW : public Adam {
 public:
  explicit AdamW(const std::vector<NamedParameter>& parameters, double rate = 1e-3,
                 double weight_decay = 1e-2, AdamOptions options = {})
      : Adam(parameters, rate, options) {
    set_weight_decay(parameters, weight_decay);
  }
};

}  // namespace tapewalk
