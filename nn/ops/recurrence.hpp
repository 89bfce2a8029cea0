#pragma once

// A recurrent layer over whole sequences, as one fused op. At each step it forms
//   fed = x W_ih^T + b_ih   and   recurrent = hidden W_hh^T + b_hh,
// and a cell turns those and the state into the next state.

#include "autograd/formula.hpp"

namespace tapewalk {

struct RecurrentWeights {
  Var weight_ih, weight_hh, bias_ih, bias_hh;
};

// The state is the hidden one, and may have a memory after it. Each is [batch, width]. The cell
// takes the gates of fed + recurrent, or else those of fed and then those of recurrent, and lastly
// the state's last part. It returns the next state.
//
// x is packed as in PyTorch: batch_sizes[t] rows for each step t in turn, the longest sequences
// first. It returns the hidden state of each row, and leaves that of the last step in `state`.
Var recurrence(const Formula& cell, Var x, std::span<const int> batch_sizes, std::span<Var> state,
               const RecurrentWeights& weights);

}  // namespace tapewalk
