#include "nn/linear.hpp"

#include <cmath>

namespace tapewalk {
namespace {

// PyTorch's default: uniform within 1 / sqrt(inputs) of zero.
Tensor initial(const Shape& shape, int inputs, Random& random) {
  require(inputs > 0, "Linear needs at least one input, not {}", inputs);
  const double bound = 1 / std::sqrt(inputs);
  return Tensor::uniform(shape, -bound, bound, random);
}

}  // namespace

Linear::Linear(int inputs, int outputs, Random& random)
    : weight(initial({outputs, inputs}, inputs, random)),
      bias(initial({outputs}, inputs, random)) {}

Var Linear::forward(Var x) const {
  Tape& tape = x.tape();
  const Var w = tape.parameter(weight);
  return linear(x, w, tape.parameter(bias));
}

void Linear::visit(Visitor& visitor) {
  visitor.parameter("weight", weight);
  visitor.parameter("bias", bias);
}

}  // namespace tapewalk
