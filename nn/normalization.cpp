#include "nn/normalization.hpp"

namespace tapewalk {

LayerNorm::LayerNorm(int features, Real epsilon)
    : weight(Tensor::ones({features})), bias(Tensor::zeros({features})), epsilon_(epsilon) {}

Var LayerNorm::forward(Var x) const {
  require(x.shape()[-1] == weight.shape()[0], "LayerNorm of {} features got shape {}",
          weight.shape()[0], x.shape());
  Tape& tape = x.tape();
  const Var centred = x - mean(x, -1, keepdims);
  const Var variance = mean(square(centred), -1, keepdims);
  return centred * (1 / sqrt(variance + epsilon_)) * tape.parameter(weight) + tape.parameter(bias);
}

void LayerNorm::visit(Visitor& visitor) {
  visitor.parameter("weight", weight);
  visitor.parameter("bias", bias);
}

BatchNorm1d::BatchNorm1d(int features, Real momentum, Real epsilon)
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
          "BatchNorm1d needs [batch,{0}] or [batch,{0},length], not {1}", weight.shape()[0], shape);
  if (shape.rank() == 2) return normalize_rows(x);
  const Var rows = reshape(transpose(x), {shape[0] * shape[2], shape[1]});
  return transpose(reshape(normalize_rows(rows), {shape[0], shape[2], shape[1]}));
}

Var BatchNorm1d::normalize_rows(Var x) const {
  Tape& tape = x.tape();
  const Var average = is_training() ? mean(x, 0) : tape.constant(running_mean);
  const Var centred = x - average;
  const Var variance = is_training() ? mean(square(centred), 0) : tape.constant(running_var);
  if (is_training()) track(average, variance, x.shape()[0]);
  return centred * (tape.parameter(weight) / sqrt(variance + epsilon_)) + tape.parameter(bias);
}

// The running variance is the unbiased one, which divides by count - 1.
void BatchNorm1d::track(Var average, Var variance, int count) const {
  require(count > 1, "BatchNorm1d needs more than one row in training. To predict, call eval()");
  for (int i = 0; i < running_mean.size(); ++i) {
    running_mean[i] += momentum_ * (average.values()[i] - running_mean[i]);
    running_var[i] += momentum_ * (variance.values()[i] * count / (count - 1) - running_var[i]);
  }
  ++num_batches_tracked[0];
}

void BatchNorm1d::visit(Visitor& visitor) {
  visitor.parameter("weight", weight);
  visitor.parameter("bias", bias);
  visitor.buffer("running_mean", running_mean);
  visitor.buffer("running_var", running_var);
  visitor.buffer("num_batches_tracked", num_batches_tracked);
}

}  // namespace tapewalk
