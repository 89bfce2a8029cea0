#include "nn/losses.hpp"

#include "autograd/custom.hpp"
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

// With c the error clamped to delta, c (error - c / 2) is both of the pieces, and c their slope.
Var huber_loss(Var prediction, Var target, Real delta) {
  require(delta > 0, "huber_loss: delta must be above 0, not {}", delta);
  const auto huber = [=](Real error) {
    const Real c = std::min(std::max(error, -delta), delta);
    return c * (error - c / 2);
  };
  const auto slope = [=](Var error) { return clamp(error, -delta, delta); };
  return mean(elementwise("huber", error_of("huber_loss", prediction, target), huber, slope));
}

Var cross_entropy(Var logits, Var labels) { return -mean(Categorical(logits).log_prob(labels)); }

}  // namespace tapewalk
