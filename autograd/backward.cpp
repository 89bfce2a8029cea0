#include "autograd/backward.hpp"

#include <algorithm>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

Sweep::Sweep(Var result, WantedNodes wanted) : gradients_(result, wanted), at_(result.id() + 1) {
  const Real one = 1;  // dL/dL
  if (gradients_.is_wanted(result.id())) {
    add(result, result.tape().constant(result.shape(), {&one, 1}));
  }
}

// The chain rule. A node's users all come after it on the tape, so by the time the sweep reaches
// it they have all contributed, and its gradient is complete. The rules compute with ordinary ops,
// so the gradients land on the tape too and can be differentiated in turn.
bool Sweep::step() {
  const Tape& tape = gradients_.result_.tape();
  while (--at_ >= gradients_.first_) {
    const Var result = tape.var(at_);
    const Node node = tape.node(result);
    if (node.rule == nullptr) continue;
    const std::optional<Var> gradient = gradients_.find(result);
    if (!gradient) continue;

    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const Var input = tape.var(node.inputs[i]);
      if (!tape.node(input).needs_gradient || !gradients_.is_wanted(input.id())) continue;
      const Var contribution = (*node.rule)({*gradient, result, i, this});
      if (contribution.is_no_gradient()) continue;
      if (*tape.node(contribution).shape != input.shape()) {
        fail("the rule of {} gave input {} a gradient of shape {}, but that input has shape {}",
             node.op, i, contribution.shape(), input.shape());
      }
      add(input, contribution);
    }
    return true;
  }
  return false;
}

// The first contribution is kept as it is, so nothing ever has to be set to zero.
void Sweep::add(Var input, Var contribution) {
  int& total = gradients_.entry(input.id());
  total = total < 0 ? contribution.id() : (input.tape().var(total) + contribution).id();
}

// Takes the input's total out of the sweep, in memory that nothing else reads.
Var Sweep::take_total(Var input) {
  Tape& tape = input.tape();
  const int id = std::exchange(gradients_.entry(input.id()), Gradients::none_yet);
  if (id >= 0 && tape.nodes_[id].storage == NodeStorage::running_total) return tape.var(id);

  const auto fill = [](std::span<Real> y) { std::ranges::fill(y, 0); };
  const auto copy = [&](std::span<Real> y) { std::ranges::copy(tape.var(id).values(), y.begin()); };
  const auto pass_on = [](const Backward& back) { return back.gradient; };
  const Var total = id < 0 ? tape.record("zeros", input.shape(), {}, fill, no_gradient)
                           : record("copy", input.shape(), {tape.var(id)}, copy, pass_on);
  tape.nodes_[total.id()].storage = NodeStorage::running_total;
  return total;
}

Var Backward::running_total() const {
  const Tape& tape = result.tape();
  return sweep->take_total(tape.var(tape.node(result).inputs[input]));
}

}  // namespace tapewalk
