#pragma once

#include "nn/module.hpp"

// x sigmoid(beta x), with a learned beta for each feature.
struct Swish : tapewalk::Module {
  explicit Swish(int features) : beta(tapewalk::Tensor::ones({features})) {}

  tapewalk::Var forward(tapewalk::Var x) const override {
    return x * sigmoid(x * x.tape().parameter(beta));
  }
  void visit(tapewalk::Visitor& visitor) override { visitor.parameter("beta", beta); }

  tapewalk::Parameter beta;
};
