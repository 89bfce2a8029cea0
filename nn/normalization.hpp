#pragma once

#include "nn/module.hpp"

namespace tapewalk {

// Gives each row of [..., features] mean 0 and variance 1, then a learned scale and shift.
class LayerNorm : public Module {
 public:
  explicit LayerNorm(int features, Real epsilon = 1e-5);

  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;

  Parameter weight, bias;

 private:
  Real epsilon_;
};

// The same for each feature of [batch, features] or [batch, features, length], across the batch.
// Training keeps running averages of the means and variances, and evaluation uses those.
class BatchNorm1d : public Module {
 public:
  explicit BatchNorm1d(int features, Real momentum = 0.1, Real epsilon = 1e-5);

  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;

  Parameter weight, bias;
  mutable Tensor running_mean, running_var, num_batches_tracked;

 private:
  Var normalize_rows(Var x) const;
  void track(Var average, Var variance, int count) const;

  Real momentum_, epsilon_;
};

}  // namespace tapewalk
