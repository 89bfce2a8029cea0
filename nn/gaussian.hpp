#pragma once

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// A normal distribution with independent coordinates for each row of mean [..., n]. The standard
// deviation is e^log_std, where log_std is [n] or [..., n], so that no step can make it negative.
class Gaussian {
 public:
  Gaussian(Var mean, Var log_std);

  Tensor sample(Random& random) const;  // [..., n]
  Var log_prob(Var actions) const;      // [..., n] -> [...]
  Var log_prob(const Tensor& actions) const { return log_prob(mean_.tape().constant(actions)); }
  Var entropy() const;  // [...]

  // One coordinate of a sample.
  static Real draw(Real mean, Real log_std, Random& random);

 private:
  Var mean_, log_std_;
};

}  // namespace tapewalk
