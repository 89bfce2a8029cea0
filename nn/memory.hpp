#pragma once

// Layers that remember, for a network that gets one step in each row, as a policy does:
//
//   Sequential network(LSTMCell(4, 64, random), Linear(64, 2, random));
//   Var state = tape.constant(Tensor::zeros({rows, state_size(network)}));
//   const Var logits = with_state(state, [&] { return network(observations); });

#include <functional>

#include "nn/module.hpp"

namespace tapewalk {

// Sequences of several lengths, with no padding, as in PyTorch's PackedSequence. They are sorted
// longest first, and the rows hold step 0 of each, then step 1 of each that has one, and so on.
// This is how many rows each step has: lengths 3, 1 and 1 give {3, 1, 1}, and 2 and 2 give {2, 2}.
using BatchSizes = std::span<const int>;

// A layer with a state of so many numbers, which starts as zeros. To write one, give it step().
class Cell : public Module {
 public:
  explicit Cell(int numbers);

  // The outputs for inputs x [rows, ...]. It replaces `state` [rows, state_size] with the next.
  virtual Var step(Var x, Var& state) const = 0;

  // The outputs for packed sequences, from a first state for each. By default, a step at a time.
  virtual Var unroll(Var x, Var state, BatchSizes sizes) const;

  // One of those two, on its part of the state that with_state or along_sequences was given.
  Var forward(Var x) const final;

  const int state_size;
};

// The state of a network is that of all its cells, side by side. Without any, its size is 0.
int state_size(const Module& network);

// pass() runs a network on one step of each row. Its cells go on from `state`, and replace it.
Var with_state(Var& state, const std::function<Var()>& pass);

// pass() runs a network on packed sequences, each of which starts from its row of `first_states`.
Var along_sequences(Var first_states, BatchSizes sizes, const std::function<Var()>& pass);

// A network with cells as a plain one, for checking it: two steps on the same input, from zeros.
class TwoSteps : public Module {
 public:
  explicit TwoSteps(Module& network) : network_(network) {
    if (network.is_declared_repeatable()) declare_repeatable();
  }
  Var forward(Var x) const override;
  void visit(Visitor& visitor) override { network_.visit(visitor); }

 private:
  Module& network_;
};

}  // namespace tapewalk
