#pragma once

// Three layers whose elementwise part is one formula: one loop forward, one loop backward, and
// derivatives of any order, with no derivative written. bench/formulas.cpp times them.

#include "autograd/formula.hpp"
#include "nn/linear.hpp"

namespace examples {

using namespace tapewalk;

// As torch.nn.LSTMCell.
struct LstmCell : Module {
  LstmCell(int inputs, int width, Random& random)
      : from_input(inputs, 4 * width, random), from_hidden(width, 4 * width, random) {}

  // x [batch, inputs], and hidden and memory [batch, width] -> the next hidden and memory
  std::pair<Var, Var> step(Var x, Var hidden, Var memory) const {
    return cell(from_input(x) + from_hidden(hidden), memory);
  }
  static std::pair<Var, Var> cell(Var gates, Var memory) {
    const auto lstm = [](auto input, auto forget, auto candidate, auto output, auto old) {
      const auto next = sigmoid(forget) * old + sigmoid(input) * tanh(candidate);
      return std::pair(sigmoid(output) * tanh(next), next);
    };
    return formula("lstm_cell", lstm, Chunks<4>{gates}, memory);
  }
  void visit(Visitor& visitor) override {
    visitor.child("from_input", from_input);
    visitor.child("from_hidden", from_hidden);
  }

  Linear from_input, from_hidden;
};

// Shazeer's gated unit, as in Llama: half of a linear layer's outputs gate the other half.
struct SwiGLU : Module {
  SwiGLU(int inputs, int outputs, Random& random) : both(inputs, 2 * outputs, random) {}

  Var forward(Var x) const override { return gated(both(x)); }
  static Var gated(Var halves) {
    const auto swiglu = [](auto gate, auto signal) { return gate * sigmoid(gate) * signal; };
    return formula("swiglu", swiglu, Chunks<2>{halves});
  }
  void visit(Visitor& visitor) override { visitor.child("both", both); }

  Linear both;
};

// Zhu et al.'s stand-in for a layer norm, on [..., features]. Its parameters are broadcast.
struct DynamicTanh : Module {
  explicit DynamicTanh(int features)
      : alpha(Tensor::full({}, 0.5)),
        weight(Tensor::ones({features})),
        bias(Tensor::zeros({features})) {}

  Var forward(Var x) const override {
    const auto f = [](auto v, auto a, auto w, auto b) { return w * tanh(a * v) + b; };
    Tape& tape = x.tape();
    return formula("dynamic_tanh", f, x, tape.parameter(alpha), tape.parameter(weight),
                   tape.parameter(bias));
  }
  void visit(Visitor& visitor) override {
    visitor.parameter("alpha", alpha);
    visitor.parameter("weight", weight);
    visitor.parameter("bias", bias);
  }

  Parameter alpha, weight, bias;
};

}  // namespace examples
