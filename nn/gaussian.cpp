#include "nn/gaussian.hpp"

#include <cmath>

namespace tapewalk {
namespace {

constexpr Real log_sqrt_two_pi = 0.91893853320467274;

}  // namespace

Gaussian::Gaussian(Var mean, Var log_std)
    : mean_(mean), log_std_(broadcast_to(log_std, mean.shape())) {}

Tensor Gaussian::sample(Random& random) const {
  Tensor actions = mean_.tensor();
  for (int i = 0; i < actions.size(); ++i) {
    actions[i] = draw(actions[i], log_std_.values()[i], random);
  }
  return actions;
}

// log p = sum of -z^2 / 2 - log std - log sqrt(2 pi), with z = (action - mean) / std
Var Gaussian::log_prob(Var actions) const {
  require(actions.shape() == mean_.shape(), "the actions are {}, but the Gaussian's means are {}",
          actions.shape(), mean_.shape());
  const Var z = (actions - mean_) / exp(log_std_);
  return sum(square(z) * -0.5 - log_std_ - log_sqrt_two_pi, -1);
}

Var Gaussian::entropy() const { return sum(log_std_ + (log_sqrt_two_pi + 0.5), -1); }

Real Gaussian::draw(Real mean, Real log_std, Random& random) {
  return mean + std::exp(log_std) * random.normal();
}

}  // namespace tapewalk
