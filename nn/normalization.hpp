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

// The same for each feature of [batch, features, ...], across the batch and the other axes.
// Training keeps running averages of the means and variances, and evaluation uses those. Each shard
// of a batch is normalized by itself, and the first keeps the averages.
class BatchNorm : public Module {
 public:
  explicit BatchNorm(int features, Real momentum = 0.1, Real epsilon = 1e-5);

  void visit(Visitor& visitor) override;

  Parameter weight, bias;
  mutable Tensor running_mean, running_var, num_batches_tracked;

 protected:
  Var normalize(Var x) const;

 private:
  void track(std::span<const Real> means, std::span<const Real> variances, int count) const;

  Real momentum_, epsilon_;
};

// For [batch, features] or [batch, features, length].
struct BatchNorm1d : BatchNorm {
  using BatchNorm::BatchNorm;
  Var forward(Var x) const override;
};

// For images [batch, channels, height, width].
struct BatchNorm2d : BatchNorm {
  using BatchNorm::BatchNorm;
  Var forward(Var x) const override;
};

}  // namespace tapewalk
