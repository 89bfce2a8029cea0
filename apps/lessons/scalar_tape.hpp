#pragma once

// A whole reverse-mode engine for single numbers. It uses nothing of Tapewalk.

#include <cmath>
#include <vector>

namespace scalar {

struct Input {
  int id;        // Which node was read.
  double slope;  // The derivative of the result with respect to it.
};

struct Node {
  double value;
  std::vector<Input> inputs;
};

using Tape = std::vector<Node>;

struct Var {
  Tape* tape;
  int id;
  double value() const { return (*tape)[id].value; }
};

inline Var record(Tape& tape, double value, const std::vector<Input>& inputs = {}) {
  tape.push_back({value, inputs});
  return {&tape, static_cast<int>(tape.size()) - 1};
}

inline Var operator+(Var a, Var b) {
  return record(*a.tape, a.value() + b.value(), {{a.id, 1}, {b.id, 1}});
}

inline Var operator-(Var a, Var b) {
  return record(*a.tape, a.value() - b.value(), {{a.id, 1}, {b.id, -1}});
}

inline Var operator*(Var a, Var b) {
  return record(*a.tape, a.value() * b.value(), {{a.id, b.value()}, {b.id, a.value()}});
}

inline Var tanh(Var x) {
  const double y = std::tanh(x.value());
  return record(*x.tape, y, {{x.id, 1 - y * y}});
}

// Element i of the answer is the derivative of `result` with respect to node i.
inline std::vector<double> backward(Var result) {
  const Tape& tape = *result.tape;
  std::vector<double> gradient(tape.size(), 0.0);
  gradient[result.id] = 1;
  for (int id = result.id; id >= 0; --id) {
    for (const Input& input : tape[id].inputs) gradient[input.id] += gradient[id] * input.slope;
  }
  return gradient;
}

}  // namespace scalar
