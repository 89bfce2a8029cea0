// Exercise 12, after lesson 12. Return the log-density [rows] of each row of actions [rows, n]
// under a Gaussian with means [rows, n] and log_std [n]. Use ops, and not the class Gaussian.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var log_density(Var means, Var log_std, Var actions) { gap(); }

int main() {
  return grade([] { check_gaussian(log_density); });
}
