// Exercise 1, after lesson 0. Reverse mode by hand: return {dL/dx, dL/dy} for
//   p = x * y,  s = sin(p),  L = x * s

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Slopes slopes(double x, double y) { gap(); }

int main() {
  return grade([] { check_chain_rule(slopes); });
}
