#pragma once

// A recurrent layer over a whole sequence, as one fused op. At each step it forms
//   fed = x W_ih^T + b_ih   and   recurrent = hidden W_hh^T + b_hh,
// and a RecurrentCell turns those and the state into the next state.

#include <vector>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// One step's arrays. Those of gates are [batch, gates * width], and the others [batch, width].
struct CellStep {
  int batch, width;
  Real* gates;  // Comes as `fed`. The forward leaves in it what the backward needs.
  const Real *hidden_before, *memory_before;
  Real *hidden, *memory;  // A cell whose state has no memory may keep what it likes there.
};

// The gradients of a step. `hidden` and `memory` come as those of the new state. They are left as
// those of the old, except for what reaches it through `recurrent`.
struct CellGradients {
  Real *hidden, *memory, *fed, *recurrent;
};

struct RecurrentCell {
  const char* name;
  int gates;
  int states;          // 1 for the hidden state alone, 2 with a memory.
  bool adds_products;  // If it uses only fed + recurrent, their gradients are one array.
  std::vector<Var> (*composed)(Var fed, Var recurrent, const std::vector<Var>& state);
  void (*forward)(const CellStep& step, const Real* recurrent);
  void (*backward)(const CellStep& step, const CellGradients& gradients);
};

struct RecurrentWeights {
  Var weight_ih, weight_hh, bias_ih, bias_hh;
};

// From x [time, batch, inputs] and the first state [states, batch, width] to
// [time + states - 1, batch, width]: each step's hidden state, and then the last memory, if any.
Var recurrence(const RecurrentCell& cell, Var x, Var state, const RecurrentWeights& weights);

}  // namespace tapewalk
