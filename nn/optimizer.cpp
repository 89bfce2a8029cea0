#include "nn/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "autograd/kernels/kernels.hpp"

namespace tapewalk {

double gradient_norm(const Gradients& gradients, const std::vector<NamedParameter>& parameters) {
  double squares = 0;
  for (const auto& [name, parameter] : parameters) {
    squares += kernels::sum_of_squares(gradients[*parameter].values());
  }
  return std::sqrt(squares);
}

Optimizer::Optimizer(const std::vector<NamedParameter>& parameters, double initial_rate)
    : learning_rate(initial_rate) {
  require(!parameters.empty(),
          "the optimizer got no parameters. Does the module's visit() name them?");
  require_not_negative("the learning rate", learning_rate);
  std::set<const Parameter*> seen;
  for (const auto& [name, parameter] : parameters) {
    if (!seen.insert(parameter).second) continue;
    const Tensor zeros = Tensor::zeros(parameter->shape());
    slots_.push_back({name, parameter, zeros, zeros});
  }
}

double Optimizer::step(const Gradients& gradients, double max_norm) {
  require(max_norm > 0, "the limit on the gradient norm must be above 0, not {}", max_norm);
  require_not_negative("the learning rate", learning_rate);
  double squares = 0;
  for (Slot& slot : slots_) {
    take_gradient(slot, gradients);
    squares += kernels::sum_of_squares(slot.gradient);
    if (!std::isfinite(squares)) {
      forget_gradients();
      fail(
          "the gradient of {} is NaN or infinite. tape.trap_non_finite() finds the op that made it",
          slot.name);
    }
  }
  const double norm = std::sqrt(squares);
  for (Slot& slot : slots_) {
    if (slot.gradient.empty()) continue;
    ++slot.steps;
    update(slot, norm > max_norm ? max_norm / norm : 1);
  }
  forget_gradients();
  return norm;
}

void Optimizer::accumulate(const Gradients& gradients) {
  for (Slot& slot : slots_) {
    take_gradient(slot, gradients);
    if (slot.gradient.empty() || slot.gradient.data() == slot.accumulated.begin()) continue;
    slot.accumulated.resize(slot.parameter->shape());  // The tape's copy is about to expire.
    std::ranges::copy(slot.gradient, slot.accumulated.begin());
    slot.gradient = slot.accumulated;
  }
}

// Points the slot at its gradient on the tape, or adds that to what it has accumulated.
void Optimizer::take_gradient(Slot& slot, const Gradients& gradients) {
  const std::optional<Var> gradient = gradients.find(*slot.parameter);
  if (!gradient) return;
  require(gradient->shape() == slot.first_moment.shape() &&
              slot.parameter->shape() == slot.first_moment.shape(),
          "{} has changed shape since the optimizer was made", slot.name);
  if (slot.gradient.empty() || slot.gradient.data() != slot.accumulated.begin()) {
    slot.gradient = gradient->values();
  } else {
    kernels::map(kernels::Binary::add, slot.accumulated, gradient->values(), slot.accumulated);
  }
}

void Optimizer::forget_gradients() {
  for (Slot& slot : slots_) slot.gradient = {};
}

void Optimizer::require_fraction(const char* name, double value) {
  require(value >= 0 && value < 1, "{} must be at least 0 and below 1, not {}", name, value);
}

void Optimizer::require_not_negative(const char* name, double value) {
  require(value >= 0 && std::isfinite(value), "{} must be 0 or more, not {}", name, value);
}

}  // namespace tapewalk
