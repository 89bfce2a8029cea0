#pragma once

// A layer composed of existing ops. It needs no derivative: the tape has them all.

#include "nn/linear.hpp"

namespace examples {

using namespace tapewalk;

// A gated recurrent unit, with the equations of torch.nn.GRUCell.
class GruCell : public Module {
 public:
  GruCell(int inputs, int width, Random& random)
      : from_input_(inputs, 3 * width, random),
        from_hidden_(width, 3 * width, random),
        width_(width) {}

  // x [batch, inputs] and hidden [batch, width] -> the next hidden
  Var step(Var x, Var hidden) const {
    const Var a = from_input_(x);
    const Var b = from_hidden_(hidden);
    const auto part = [&](Var all, int i) { return slice(all, 1, i * width_, (i + 1) * width_); };
    const Var reset = sigmoid(part(a, 0) + part(b, 0));
    const Var keep = sigmoid(part(a, 1) + part(b, 1));
    const Var fresh = tanh(part(a, 2) + reset * part(b, 2));
    return keep * hidden + (1 - keep) * fresh;
  }

  // A sequence [batch, time, inputs] -> the last hidden, starting from zeros
  Var forward(Var x) const override {
    const Shape& shape = x.shape();
    Var hidden = x.tape().constant(Tensor::zeros({shape[0], width_}));
    for (int t = 0; t < shape[1]; ++t) {
      hidden = step(reshape(slice(x, 1, t, t + 1), shape.without(1)), hidden);
    }
    return hidden;
  }

  void visit(Visitor& visitor) override {
    visitor.child("from_input", from_input_);
    visitor.child("from_hidden", from_hidden_);
  }

 private:
  Linear from_input_, from_hidden_;
  int width_;
};

}  // namespace examples
