#pragma once

// Layers that carry a state along a sequence, from [batch, time, inputs] to [batch, time, hidden].
// They are PyTorch's with batch_first=True and one layer.

#include "nn/module.hpp"

namespace tapewalk {

class Formula;

// What LSTM and GRU share.
class Recurrent : public Module {
 public:
  Var forward(Var x) const override;  // From a state of zeros.
  void visit(Visitor& visitor) override;

  // On sequences of several lengths, packed as nn/ops/recurrence.hpp says, and from a given state.
  Var packed(Var x, std::span<const int> batch_sizes, std::span<Var> state) const;

  Parameter weight_ih, weight_hh;  // [gates * hidden, inputs] and [gates * hidden, hidden]
  Parameter bias_ih, bias_hh;      // [gates * hidden]

 protected:
  Recurrent(const Formula& cell, int gates, int inputs, int hidden, Random& random);

  // From a state whose parts are each [batch, hidden], which it replaces with the last one.
  Var run(Var x, std::span<Var> state) const;

 private:
  const Formula* cell_;
};

// Long short-term memory.
class LSTM : public Recurrent {
 public:
  LSTM(int inputs, int hidden, Random& random);

  // Goes on from a state of two [batch, hidden], and leaves the last state in them.
  Var resume(Var x, Var& hidden, Var& memory) const;

  // One step: from the gates [batch, 4 * hidden] and the memory, the next hidden state and memory.
  static std::array<Var, 2> cell(Var gates, Var memory);
};

// A gated recurrent unit.
class GRU : public Recurrent {
 public:
  GRU(int inputs, int hidden, Random& random);

  // Goes on from a state [batch, hidden], and leaves the last state in it.
  Var resume(Var x, Var& hidden) const;
};

}  // namespace tapewalk
