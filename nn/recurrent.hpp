#pragma once

// Layers that carry a state along a sequence, from [batch, time, inputs] to [batch, time, hidden].
// They are PyTorch's with batch_first=True and one layer.

#include "nn/module.hpp"

namespace tapewalk {

struct RecurrentCell;

// What LSTM and GRU share.
class Recurrent : public Module {
 public:
  Var forward(Var x) const override;  // From a state of zeros.
  void visit(Visitor& visitor) override;

  Parameter weight_ih, weight_hh;  // [gates * hidden, inputs] and [gates * hidden, hidden]
  Parameter bias_ih, bias_hh;      // [gates * hidden]

 protected:
  Recurrent(const RecurrentCell& cell, int inputs, int hidden, Random& random);

  // From a state [states, batch, hidden], which it replaces with the last one.
  Var run(Var x, Var& state) const;

 private:
  Var run_by_time(Var x, Var state) const;

  const RecurrentCell* cell_;
};

// Long short-term memory.
class LSTM : public Recurrent {
 public:
  LSTM(int inputs, int hidden, Random& random);

  // Goes on from a state of two [batch, hidden], and leaves the last state in them.
  Var resume(Var x, Var& hidden, Var& memory) const;
};

// A gated recurrent unit.
class GRU : public Recurrent {
 public:
  GRU(int inputs, int hidden, Random& random);

  // Goes on from a state [batch, hidden], and leaves the last state in it.
  Var resume(Var x, Var& hidden) const;
};

}  // namespace tapewalk
