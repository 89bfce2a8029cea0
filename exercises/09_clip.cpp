// Exercise 9, after lesson 9. Return PPO's gain, the one number to maximize, as a mean over rows.
// ratio and advantage are [rows]. The chapter prints an answer, so close the book first.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var gain(Var ratio, Var advantage, Real clip) { gap(); }

int main() {
  return grade([] { check_clip(gain); });
}
