#pragma once

// A convolution is a matrix product, once the input is laid out for it. So the fast way to write
// one is also the short way, and it needs no derivative.

#include "nn/init.hpp"
#include "nn/module.hpp"

namespace examples {

using namespace tapewalk;

// y[n,o,t] = sum over c and s of w[o,c,s] x[n,c,t+s]
// x [batch, in, length] and w [out, in, width] -> [batch, out, length - width + 1]
inline Var conv1d(Var x, Var w) {
  const Shape &xs = x.shape(), &ws = w.shape();
  require(xs.rank() == 3 && xs[1] == ws[1] && xs[2] >= ws[2], "conv1d: {} with {}", xs, ws);
  const int places = xs[2] - ws[2] + 1;
  std::vector<Var> shifted(ws[2]);
  for (int s = 0; s < ws[2]; ++s) shifted[s] = slice(x, 2, s, s + places);
  const Var windows = reshape(stack(shifted, 2), {xs[0], -1, places});  // A column for each t.
  return matmul(reshape(w, {ws[0], -1}), windows);
}

// As torch.nn.Conv1d(inputs, outputs, width, bias=False).
struct Conv1d : Module {
  Conv1d(int inputs, int outputs, int width, Random& random)
      : weight(kaiming_uniform({outputs, inputs, width}, random)) {}

  Var forward(Var x) const override { return conv1d(x, x.tape().parameter(weight)); }
  void visit(Visitor& visitor) override { visitor.parameter("weight", weight); }

  Parameter weight;
};

}  // namespace examples
