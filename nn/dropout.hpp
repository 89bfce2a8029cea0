#pragma once

#include "nn/module.hpp"

namespace tapewalk {

// In training, sets each element to zero with the given probability, and scales the others up so
// that the expected value stays. In evaluation it does nothing.
class Dropout : public Module {
 public:
  Dropout(double probability, Random& random) : probability_(probability), random_(random.bits()) {
    require(probability >= 0 && probability <= 1, "Dropout: {} is not a probability", probability);
  }

  Var forward(Var x) const override {
    if (!is_training()) return x;
    const Real scale = probability_ < 1 ? 1 / (1 - probability_) : 0;
    const auto draw = [&](std::span<Real> mask) {
      for (Real& factor : mask) factor = scale * (random_.uniform() >= probability_);
    };
    return x * record("dropout_mask", x.shape(), {x}, draw, no_gradient);
  }

 private:
  double probability_;
  mutable Random random_;
};

}  // namespace tapewalk
