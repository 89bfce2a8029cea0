#pragma once

// The kernels, as the commonest ops call them: on Vars, and by way of a trace if one is being made.

#include "autograd/broadcast.hpp"
#include "autograd/kernels/loops.hpp"
#include "autograd/layout.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/trace.hpp"

namespace tapewalk::kernels {

// y[i] = f(x[i]...), with each x broadcast to y's shape. A function goes in a trace only if it is
// too small to point at something that may end.
template <class Function, class... Vars>
void each_element(const Function& f, const Shape& shape, Out y, Vars... x) {
  const Tape& tape = std::array{x...}[0].tape();
  if (sizeof(std::decay_t<Function>) >= sizeof(void*)) Trace::give_up(tape);
  if (((x.size() == shape.size() && tape.node(x).view == nullptr) && ...)) {
    traced(tape, [=, ... from = x.values().data()] { map_arrays(f, y, from...); });
  } else {
    traced(tape, [=, ... from = strided(x, shape)] { map_strided(f, y, from...); });
  }
  RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
}

// An operand of a product, as it is or transposed. The kernel reads either in place.
struct Factor {
  Var x;
  bool is_transposed = false;

  int rows() const { return x.shape()[is_transposed ? -1 : -2]; }
  int columns() const { return x.shape()[is_transposed ? -2 : -1]; }
};

// c = a b, for each pair of matrices in a batch. One matrix a stands for all of its batch.
void multiply(Factor a, Factor b, Out c);

// y = x weight^T + bias, for the rows of a matrix x.
void affine(Var x, Var weight, Var bias, Out y);

}  // namespace tapewalk::kernels
