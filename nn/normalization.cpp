#include "nn/normalization.hpp"

#include "autograd/broadcast.hpp"
#include "nn/noise.hpp"
#include "nn/ops/standardize.hpp"

namespace tapewalk {

LayerNorm::LayerNorm(int features, Real epsilon)
    : weight(Tensor::ones({features})), bias(Tensor::zeros({features})), epsilon_(epsilon) {
  declare_repeatable();
}

Var LayerNorm::forward(Var x) const {
  const int features = weight.shape()[0];
  require(x.shape().rank() > 0 && x.shape()[-1] == features, "it takes [...,{}], not {}", features,
          x.shape());
  Tape& tape = x.tape();
  const int rows = x.shape().without(-1).size();
  const Var standard = standardize(x, {1, rows, features}, epsilon_).values;
  const Var w = tape.parameter(weight);
  return scale_and_shift(standard, w, tape.parameter(bias), {rows, features, 1});
}

void LayerNorm::visit(Visitor& visitor) {
  visitor.parameter("weight", weight);
  visitor.parameter("bias", bias);
}

BatchNorm::BatchNorm(int features, Real momentum, Real epsilon)
    : weight(Tensor::ones({features})),
      bias(Tensor::zeros({features})),
      running_mean(Tensor::zeros({features})),
      running_var(Tensor::ones({features})),
      num_batches_tracked(Tensor::zeros({})),
      momentum_(momentum),
      epsilon_(epsilon) {}

Var BatchNorm1d::forward(Var x) const {
  const Shape& shape = x.shape();
  require((shape.rank() == 2 || shape.rank() == 3) && shape[1] == weight.shape()[0],
          "it takes [batch,{0}] or [batch,{0},length], not {1}", weight.shape()[0], shape);
  return normalize(x);
}

Var BatchNorm2d::forward(Var x) const {
  require(x.shape().rank() == 4 && x.shape()[1] == weight.shape()[0],
          "it takes [batch,{},height,width], not {}", weight.shape()[0], x.shape());
  return normalize(x);
}

Var BatchNorm::normalize(Var x) const {
  Tape& tape = x.tape();
  const kernels::Around features = around(x.shape(), 1);
  const Var w = tape.parameter(weight);
  const Var b = tape.parameter(bias);
  if (!is_training()) {
    const Var scale = w / sqrt(tape.constant(running_var) + epsilon_);
    const Var means = tape.constant(running_mean);
    const Var centred =
        reshape(x, {features.outer, features.length, features.inner}) - reshape(means, {-1, 1});
    return reshape(scale_and_shift(centred, scale, b, features), x.shape());
  }
  const int count = features.outer * features.inner;
  require(count > 1, "it needs more than one row in training. To predict, call eval()");
  const Standardized standard = standardize(x, features, epsilon_);
  if (ShardFlow* shard = ShardFlow::of(tape)) {
    shard->needs_whole_batch = true;
  } else {
    track(standard.means, standard.variances, count);
  }
  return scale_and_shift(standard.values, w, b, features);
}

// The running variance is the unbiased one, which divides by count - 1.
void BatchNorm::track(std::span<const Real> means, std::span<const Real> variances,
                      int count) const {
  for (int i = 0; i < running_mean.size(); ++i) {
    running_mean[i] += momentum_ * (means[i] - running_mean[i]);
    running_var[i] += momentum_ * (variances[i] * count / (count - 1) - running_var[i]);
  }
  ++num_batches_tracked[0];
}

void BatchNorm::visit(Visitor& visitor) {
  visitor.parameter("weight", weight);
  visitor.parameter("bias", bias);
  visitor.buffer("running_mean", running_mean);
  visitor.buffer("running_var", running_var);
  visitor.buffer("num_batches_tracked", num_batches_tracked);
}

}  // namespace tapewalk
