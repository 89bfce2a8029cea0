#pragma once

// One solution to each exercise. Try them first.

#include <numeric>

#include "exercises/checks.hpp"

namespace tapewalk::exercises::solutions {

// 1
inline Slopes slopes(double x, double y) {
  const double d_p = x * std::cos(x * y);
  return {std::sin(x * y) + d_p * y, d_p * x};
}

// 2
inline Var reciprocal_rule(Var /*x*/, const Backward& back) {
  return -back.gradient * square(back.result);
}

// 3
inline Var my_log_softmax(Var logits) {
  const Var shifted = logits - max(logits, 1, keepdims);
  return shifted - log(sum(exp(shifted), 1, keepdims));
}

// 4
struct LeakyUnit : Module {
  explicit LeakyUnit(int features) : slope(Tensor::full({features}, 0.25)) {}

  Var forward(Var x) const override { return where(x > 0, x, x * x.tape().parameter(slope)); }
  void visit(Visitor& visitor) override { visitor.parameter("slope", slope); }

  Parameter slope;
};
inline std::unique_ptr<Module> make_layer(int features) {
  return std::make_unique<LeakyUnit>(features);
}

// 5
inline Var policy_loss(Var logits, Var actions, Var returns) {
  return -sum(Categorical(logits).log_prob(actions) * returns);
}

// 6
inline Tensor reward_to_go(const Tensor& rewards, double gamma) {
  Tensor sums = rewards;
  double later = 0;
  for (int t = sums.size() - 1; t >= 0; --t) sums[t] = later = rewards[t] + gamma * later;
  return sums;
}

// 7
inline Tensor weights(const Batch& batch) {
  const double total = std::accumulate(batch.returns.begin(), batch.returns.end(), 0.0);
  Tensor result = batch.returns;
  for (Real& own : result) own -= (total - own) / (batch.size() - 1);
  return result;
}

// 8
inline double target(double reward, double next_value, Ending ending, double gamma) {
  return reward + (ending == Ending::terminated ? 0 : gamma * next_value);
}

// 9
inline Var gain(Var ratio, Var advantage, Real clip) {
  return mean(minimum(ratio * advantage, clamp(ratio, 1 - clip, 1 + clip) * advantage));
}

}  // namespace tapewalk::exercises::solutions
