// Exercise 16, after lesson 16. Return the mixed values of an attention head in which a place sees
// only itself and the window - 1 places before it. queries and keys are [time, d], and values
// [time, e].

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var windowed_attention(Var queries, Var keys, Var values, int window) { gap(); }

int main() {
  return grade([] { check_window(windowed_attention); });
}
