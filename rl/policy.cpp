#include "rl/policy.hpp"

#include <cmath>

#include "nn/categorical.hpp"
#include "nn/gaussian.hpp"

namespace tapewalk {

// Always in evaluation mode: a step must get the same probability when it is learned from as when
// it was taken, which dropout or batch statistics would spoil.
Policy::Policy(const EnvironmentSpec& environment, std::shared_ptr<Module> layers,
               Real first_log_std)
    : network(std::move(layers)), output_size_(environment.actions.size) {
  if (environment.actions.is_continuous) {
    log_std.emplace(Tensor::full({output_size_}, first_log_std));
  }
  network->eval();
}

Var Policy::forward(Var observations) const {
  const Var outputs = network->forward(standardize ? (*standardize)(observations) : observations);
  if (outputs.shape() != Shape{observations.shape()[0], output_size_}) {
    fail("the policy's network turned {} into {}, not rows of {}", observations.shape(),
         outputs.shape(), output_size_);
  }
  return stretch ? (*stretch)(outputs) : outputs;
}

// centre + radius x, written as (x - mean) * scale.
void Policy::stretch_to(const ActionSpace& space) {
  const double radius = log_std ? (space.high[0] - space.low[0]) / 2 : 0;
  if (!log_std || !std::isfinite(radius)) return;
  stretch.emplace(output_size_);
  std::ranges::fill(stretch->mean, -(space.low[0] + radius) / radius);
  std::ranges::fill(stretch->scale, radius);
  for (Real& value : log_std->edit()) value += std::log(radius);
}

// The network's tensors keep their own names, so that they match a plain torch.nn.Sequential.
void Policy::visit(Visitor& visitor) {
  network->visit(visitor);
  if (log_std) visitor.parameter("log_std", *log_std);
  if (standardize) visitor.child("standardize", *standardize);
  if (stretch) visitor.child("stretch", *stretch);
}

Policy::Score Policy::score(Var outputs, Var actions) const {
  if (!log_std) {
    const Categorical choice(outputs);
    return {choice.log_prob(actions), choice.entropy()};
  }
  const Gaussian bell(outputs, outputs.tape().parameter(*log_std));
  return {bell.log_prob(actions), bell.entropy()};
}

void Policy::act(std::span<const Real> outputs, Acting acting, Random& random,
                 std::span<Real> action) const {
  if (acting == Acting::most_likely) return most_likely(outputs, action);
  if (!log_std) {
    action[0] = Categorical::pick(outputs, random);
    return;
  }
  for (int i = 0; i < output_size_; ++i) {
    action[i] = Gaussian::draw(outputs[i], log_std->value()[i], random);
  }
}

void Policy::most_likely(std::span<const Real> outputs, std::span<Real> action) const {
  for (const Real output : outputs) require(!std::isnan(output), "the policy's output is NaN");
  if (log_std) {
    std::ranges::copy(outputs, action.begin());
  } else {
    action[0] = std::ranges::max_element(outputs) - outputs.begin();
  }
}

}  // namespace tapewalk
