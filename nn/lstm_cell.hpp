#pragma once

#include "nn/memory.hpp"
#include "nn/recurrent.hpp"

namespace tapewalk {

// An LSTM that gets one step in each row: from [rows, inputs] to [rows, hidden]. Its state is the
// hidden vector and then the memory. Its weights are named as those of PyTorch's LSTMCell.
class LSTMCell : public Cell {
 public:
  LSTMCell(int inputs, int hidden, Random& random);

  Var step(Var x, Var& state) const override;
  Var unroll(Var x, Var state, BatchSizes sizes) const override;
  void visit(Visitor& visitor) override;

  // Starts each number of the memory off lasting a time of its own, up to so many steps (Tallec and
  // Ollivier, 2018). As PyTorch starts it, half is forgotten at every step, and so is the gradient.
  void spread_lifetimes(int longest, Random& random);

  LSTM lstm;
};

}  // namespace tapewalk
