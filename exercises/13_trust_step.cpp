// Exercise 13, after lesson 13. Return the step x that gains the most, gradient . x, among those
// whose KL, x F x / 2, is at most max_kl. times_fisher(v) is F v. Use conjugate_gradients and dot;
// ten iterations are plenty, and this F needs no damping.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Direction trust_step(const TimesFisher& times_fisher, const Direction& gradient, double max_kl) {
  gap();
}

int main() {
  return grade([] { check_trust_step(trust_step); });
}
