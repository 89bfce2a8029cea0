// Exercise 0, after lesson 0. Give the scalar tape one more op, a / b. Then close the book, and
// write the backward pass yourself: for each node of *result.tape, the derivative of the result
// with respect to it. The names of apps/lessons/scalar_tape.hpp are written scalar::Var,
// scalar::record.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

scalar::Var divide(scalar::Var a, scalar::Var b) { gap(); }

std::vector<double> sweep(scalar::Var result) { gap(); }

int main() {
  return grade([] { check_tape(divide, sweep); });
}
