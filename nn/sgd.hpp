#pragma once

#include "nn/optimizer.hpp"

namespace tapewalk {

struct SgdOptions {
  double momentum = 0, weight_decay = 0;
};

// Steps against the gradient, or with momentum against a decaying sum of the gradients.
class SGD : public Optimizer {
 public:
  SGD(const std::vector<NamedParameter>& parameters, double rate, SgdOptions options = {});

 protected:
  void update(Slot& slot, double scale) override;

 private:
  double momentum_;
};

}  // namespace tapewalk
