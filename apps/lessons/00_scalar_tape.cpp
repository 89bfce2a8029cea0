// Lesson 0: derivatives by hand, by nudging and from a tape, and then a neuron that learns. It
// needs only a compiler:  g++ -std=c++20 -I. apps/lessons/00_scalar_tape.cpp && ./a.out

#include <cstdio>

#include "apps/lessons/scalar_tape.hpp"

using namespace scalar;

bool claim(bool holds, const char* what) {
  std::printf("%s: %s\n", holds ? "ok" : "WRONG", what);
  return holds;
}

double loss_at(double a, double b) { return (a * b + a) * (a * b + a); }

bool differentiate() {
  const double h = 0.001;
  const double nudged_a = (loss_at(2 + h, 3) - loss_at(2, 3)) / h;
  const double nudged_b = (loss_at(2, 3 + h) - loss_at(2, 3)) / h;
  std::printf("by nudging: dL/da = %.3f, dL/db = %.3f\n\n", nudged_a, nudged_b);

  Tape tape;
  const Var a = record(tape, 2);
  const Var b = record(tape, 3);
  const Var s = a * b + a;
  const Var loss = s * s;
  const std::vector<double> gradient = backward(loss);

  std::printf("node  value  gradient  inputs\n");
  for (int id = 0; id <= loss.id; ++id) {
    std::printf("%4d  %5g  %8g", id, tape[id].value, gradient[id]);
    for (const Input& input : tape[id].inputs) {
      std::printf("  node %d, slope %g;", input.id, input.slope);
    }
    std::printf("\n");
  }
  return claim(gradient[a.id] == 64 && gradient[b.id] == 32, "the tape agrees with the hand\n");
}

// The examples come from y = tanh(2 x - 1). The neuron must find the 2 and the -1.
bool learn() {
  double weight = 0, bias = 0;
  for (int step = 0; step <= 200; ++step) {
    Tape tape;
    const Var w = record(tape, weight);
    const Var b = record(tape, bias);
    Var loss = record(tape, 0);
    for (const double x : {-1.0, 0.0, 0.5, 1.0}) {
      const Var error = tanh(w * record(tape, x) + b) - record(tape, std::tanh(2 * x - 1));
      loss = loss + error * error;
    }
    const std::vector<double> gradient = backward(loss);
    if (step % 50 == 0) {
      std::printf("step %3d: w = %.3f, b = %6.3f, loss %.6f\n", step, weight, bias, loss.value());
    }
    weight -= 0.2 * gradient[w.id];
    bias -= 0.2 * gradient[b.id];
  }
  return claim(std::abs(weight - 2) < 0.01 && std::abs(bias + 1) < 0.01, "it finds 2 and -1");
}

int main() {
  const bool differentiates = differentiate();
  return learn() && differentiates ? 0 : 1;
}
