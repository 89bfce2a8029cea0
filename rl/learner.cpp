#include "rl/learner.hpp"

#include <numeric>

namespace tapewalk {

Learner::Learner(Module& network, double max_gradient_norm, Random stream)
    : adam(network.parameters()),
      random(stream),
      max_norm_(max_gradient_norm > 0 ? max_gradient_norm : infinity) {}

void Learner::shuffle(int count) {
  order_.resize(count);
  std::iota(order_.begin(), order_.end(), 0);
  random.shuffle(order_);
}

}  // namespace tapewalk
