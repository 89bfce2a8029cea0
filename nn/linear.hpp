#pragma once

#include "nn/module.hpp"

namespace tapewalk {

struct LinearOptions {
  bool bias = true;
};

// y = x W^T + b, from [..., inputs] to [..., outputs].
class Linear : public Module {
 public:
  Linear(int inputs, int outputs, Random& random, LinearOptions options = {});

  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;
  bool has_bias() const { return has_bias_; }

  Parameter weight;  // [outputs, inputs]
  Parameter bias;    // [outputs], or empty and unused

 private:
  bool has_bias_;
};

}  // namespace tapewalk
