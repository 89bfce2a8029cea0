#include "nn/losses.hpp"

#include "nn/categorical.hpp"

namespace tapewalk {
namespace {

Var error_of(const char* loss, Var prediction, Var target) {
  require(prediction.shape() == target.shape(),
          "{}: the prediction is {} but the target is {}. Reshape one to match the other", loss,
          prediction.shape(), target.shape());
  return prediction - target;
}

}  // namespace

Var mse_loss(Var prediction, Var target) {
  return mean(square(error_of("mse_loss", prediction, target)));
}

// With c the error clamped to delta, c (error - c / 2) is both of the pieces.
Var huber_loss(Var prediction, Var target, Real delta) {
  require(delta > 0, "huber_loss: delta must be above 0, not {}", delta);
  const Var error = error_of("huber_loss", prediction, target);
  const Var clamped = clamp(error, -delta, delta);
  return mean(clamped * (error - clamped / 2));
}

Var cross_entropy(Var logits, Var labels) { return -mean(Categorical(logits).log_prob(labels)); }

}  // namespace tapewalk
