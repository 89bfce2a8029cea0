// Exercise 7, after lesson 7. The batch holds ten pulls of a bandit. Each row is a whole episode,
// and batch.returns[t] is its return. Return a weight for each row that has no bias, and at most
// half the variance of the plain returns.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Tensor weights(const Batch& batch) { gap(); }

int main() {
  return grade([] { check_baseline(weights); });
}
