#pragma once

#include "nn/module.hpp"

namespace tapewalk {

// In training, sets each element to zero with the given probability, and scales the others up so
// that the expected value stays. In evaluation it does nothing.
class Dropout : public Module {
 public:
  Dropout(double probability, Random& random);

  Var forward(Var x) const override;

 private:
  double probability_;
  mutable Random random_;
};

}  // namespace tapewalk
