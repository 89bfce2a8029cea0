// Exercise 3, after lesson 2. For each row of logits [rows, n], compute x_i - log sum_j e^x_j from
// exp, log, sum and max. It must work for logits of any size. sum(x, 1, keepdims) is [rows, 1].

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var my_log_softmax(Var logits) { gap(); }

int main() {
  return grade([] { check_log_softmax(my_log_softmax); });
}
