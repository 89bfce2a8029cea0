#include "autograd/backward.hpp"

#include <algorithm>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

Gradients Tape::backward(Var result) {
  node(result);  // Refuses a result from another tape.
  Sweep sweep(result);
  while (sweep.step()) {
  }
  return sweep.gradients();
}

Sweep::Sweep(Var result) : gradients_(result), at_(result.id() + 1) {
  require(result.size() == 1, "backward needs one number, but the shape is {}. Take a sum or mean",
          result.shape());
  const Real one = 1;  // dL/dL
  gradients_.add(result.id(), result.tape().constant(result.shape(), {&one, 1}));
}

// The chain rule. A node's users all come after it on the tape, so by the time the sweep reaches
// it they have all added their share, and its gradient is complete. The rules compute with
// ordinary ops, so the gradients land on the tape too and can be differentiated in turn.
bool Sweep::step() {
  const Tape& tape = gradients_.result_.tape();
  while (--at_ >= 0) {
    const Var result = tape.var(at_);
    const Rule* rule = tape.node(result).rule;
    const int gradient = gradients_.gradient_of_[at_];
    if (rule == nullptr || gradient == Gradients::none) continue;

    const std::span<const int> inputs = tape.node(result).inputs;
    for (int i = 0; i < std::ssize(inputs); ++i) {
      const Var input = tape.var(inputs[i]);
      if (!tape.node(input).needs_gradient) continue;
      const Var share = (*rule)(tape.var(gradient), result, i);
      if (*tape.node(share).shape != *tape.node(input).shape) {
        fail("the rule of {} gave input {} a gradient of shape {}, but that input has shape {}",
             tape.node(result).op, i, share.shape(), input.shape());
      }
      gradients_.add(input.id(), share);
    }
    return true;
  }
  return false;
}

Gradients::Gradients(Var result)
    : result_(result),
      gradient_of_(result.tape().arena_.allocate<int>(result.id() + 1), result.id() + 1) {
  std::ranges::fill(gradient_of_, none);
}

// The first contribution is kept as it is, so nothing ever has to be set to zero.
void Gradients::add(int id, Var contribution) {
  int& total = gradient_of_[id];
  total = total == none ? contribution.id() : (result_.tape().var(total) + contribution).id();
}

std::optional<Var> Gradients::find(Var x) const {
  const Tape& tape = result_.tape();
  tape.node(x);  // Refuses a Var from another tape.
  if (x.id() > result_.id() || gradient_of_[x.id()] == none) return std::nullopt;
  return tape.var(gradient_of_[x.id()]);
}

// A parameter that was used twice gets the sum of both gradients.
std::optional<Var> Gradients::find(const Parameter& parameter) const {
  const Tape& tape = result_.tape();
  std::optional<Var> total;
  for (const int id : tape.parameters()) {
    if (!parameter.epoch().issued(tape.nodes_[id].source)) continue;
    if (const auto share = find(tape.var(id))) total = total ? *total + *share : *share;
  }
  return total;
}

Var Gradients::operator[](Var x) const {
  const std::optional<Var> gradient = find(x);
  return gradient ? *gradient : zeros(x.shape());
}

Var Gradients::operator[](const Parameter& parameter) const {
  const std::optional<Var> gradient = find(parameter);
  return gradient ? *gradient : zeros(parameter.shape());
}

Var Gradients::zeros(const Shape& shape) const {
  return broadcast_to(result_.tape().constant(0), shape);
}

}  // namespace tapewalk
