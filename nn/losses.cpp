#include "nn/losses.hpp"

#include "autograd/custom.hpp"
#include "autograd/ops/indexing.hpp"

namespace tapewalk {
namespace {

void require_alike(const char* loss, Var prediction, Var target) {
  require(prediction.shape() == target.shape(),
          "{}: the prediction is {} but the target is {}. Reshape one to match the other", loss,
          prediction.shape(), target.shape());
}

Var error_of(const char* loss, Var prediction, Var target) {
  require_alike(loss, prediction, target);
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

// The gradient of a row's logits is its probabilities, less 1 at the label.
Var cross_entropy(Var logits, Var labels, Integer ignore_index) {
  const Shape rows = logits.shape().without(logits.shape().position(-1, "cross_entropy"));
  require(labels.shape() == rows, "cross_entropy: logits {} need one label a row, {}, not {}",
          logits.shape(), rows, labels.shape());
  labels = as_constant(labels);
  const int classes = logits.shape()[-1];
  const Real ignored = ignore_index;
  const auto left_out = std::ranges::count(labels.values(), ignored);
  const Real count = std::max<Real>(1, labels.size() - left_out);
  const Var log_probs = log_softmax(detach(logits));

  const auto forward = [&](std::span<Real> y) {
    double total = 0;
    const Real* row = log_probs.values().data();
    for (const Real label : labels.values()) {
      if (label != ignored) total -= row[index_from("cross_entropy", label, classes)];
      row += classes;
    }
    require(!std::isnan(total),
            "cross_entropy: the logits give no probabilities: a row has a NaN or +infinity, or is "
            "all -infinity");
    y[0] = total / count;
  };
  const auto gradient = [=](const Backward& back, std::span<Real> dx) {
    const Real scale = back.gradient.item() / count;
    kernels::map([=](Real v) { return scale * simd::exp_of_negative(v); }, log_probs.values(), dx);
    Real* row = dx.data();
    for (const Real label : labels.values()) {
      if (label == ignored) std::fill_n(row, classes, 0);
      if (label != ignored) row[static_cast<int>(label)] -= scale;
      row += classes;
    }
  };
  const auto composed = [=](const std::vector<Var>& in) {
    const Var column = reshape(labels, rows.with_new_axis(-1, 1));
    const Var is_ignored = equal(column, ignored);
    const Var picked = gather(log_softmax(in[0]), -1, where(is_ignored, 0, column));
    return -sum(where(is_ignored, 0, picked)) / count;
  };
  const Var loss = record_fused("cross_entropy", {}, {logits, labels}, forward, gradient, composed);
  return along_axes(loss, left_out > 0);  // Then it is no mean over all the rows.
}

// The loss is softplus(z) - t z, written so that no two large numbers cancel.
Var binary_cross_entropy_with_logits(Var logits, Var targets) {
  const char* op = "binary_cross_entropy_with_logits";
  require_alike(op, logits, targets);
  const Real lowest = min(targets).item(), highest = max(targets).item();
  require(lowest >= 0 && highest <= 1, "{}: the targets must be from 0 to 1, not from {} to {}", op,
          lowest, highest);
  const auto loss = [](auto z, auto t) {
    return z * where(z < 0, -t, 1 - t) + softplus(where(z < 0, z, -z));
  };
  return mean(formula(op, loss, logits, targets));
}

}  // namespace tapewalk
