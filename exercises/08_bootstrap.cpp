// Exercise 8, after lesson 8. Return the one-step target for V(s), given the step's reward, V(s')
// and how the step ended. The chapter has a table of the endings.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

double target(double reward, double next_value, Ending ending, double gamma) { gap(); }

int main() {
  return grade([] { check_target(target); });
}
