#pragma once

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// A choice among n actions for each row of logits [..., n], with probabilities softmax(logits).
// A logit of -infinity forbids its action.
class Categorical {
 public:
  explicit Categorical(Var logits);

  Tensor sample(Random& random) const;  // [...]
  Var log_prob(Var actions) const;      // [...] -> [...]
  Var log_prob(const Tensor& actions) const {
    return log_prob(log_probs_.tape().constant(actions));
  }
  Var entropy() const;  // [...]

  // A sample for one row of logits.
  static int pick(std::span<const Real> logits, Random& random);

 private:
  Var log_probs_;
};

}  // namespace tapewalk
