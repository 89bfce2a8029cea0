// Exercise 2, after lesson 2. Write the rule of the op y = 1 / x, with ops. back.result is y and
// back.gradient is dL/dy; return dL/dx.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var reciprocal_rule(Var x, const Backward& back) { gap(); }

int main() {
  return grade([] { check_rule(reciprocal_rule); });
}
