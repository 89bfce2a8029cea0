#pragma once

#include "nn/module.hpp"

namespace tapewalk {

// y = x W^T + b, from [..., inputs] to [..., outputs].
class Linear : public Module {
 public:
  Linear(int inputs, int outputs, Random& random);

  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;

  Parameter weight;  // [outputs, inputs]
  Parameter bias;    // [outputs]
};

}  // namespace tapewalk
