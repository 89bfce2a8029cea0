#pragma once

// Classic errors in policy-gradient code, written out so that their harm can be measured.

#include "envs/tabular.hpp"
#include "lab/study.hpp"

namespace tapewalk {

struct Mistake {
  Estimator wrong;
  std::string fix;  // In words,
  Estimator right;  // and as an estimator.
  Tabular problem;  // One on which it matters.
};

std::vector<Mistake> classic_mistakes();

// Measures `wrong` and then `right` on the mistake's own problem.
Study demonstrate(const Mistake& mistake, const Random& random);

// What the loss `log_probs [T,1] * returns [T]` really computes where it silently becomes [T,T]:
// every step is weighed by the sum of all the episode's rewards-to-go.
Tensor broadcast_weights(Batch batch, double gamma);

}  // namespace tapewalk
