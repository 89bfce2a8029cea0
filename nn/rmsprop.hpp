#pragma once

#include "nn/optimizer.hpp"

namespace tapewalk {

struct RmspropOptions {
  double alpha = 0.99, epsilon = 1e-8;
};

// Steps against the gradient, divided by its running root mean square.
class RMSprop : public Optimizer {
 public:
  explicit RMSprop(const std::vector<NamedParameter>& parameters, double rate = 1e-2,
                   RmspropOptions options = {});

 protected:
  void update(Slot& slot, double scale) override;

 private:
  RmspropOptions options_;
};

}  // namespace tapewalk
