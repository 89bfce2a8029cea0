// The forward pass appends nodes to the tape, and the backward pass walks them in reverse.

#include "autograd/tape.hpp"

#include <algorithm>

#include "autograd/backward.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {

// An op's result needs a gradient if the op has a rule, and one of its inputs needs a gradient.
Var Tape::append(const Node& given) {
  require(size() < max_nodes_,
          "the tape has {} nodes. A tape.reset() is probably missing from a loop; if not, "
          "construct the Tape with higher limits",
          max_nodes_);
  bool needs_gradient = given.needs_gradient;
  for (const Var input : given.inputs) {
    needs_gradient |= node(input).needs_gradient && given.rule.call != nullptr;
  }
  nodes_.push_back({given.op, arena.keep(*given.shape), given.values, arena.keep_all(given.inputs),
                    given.rule, needs_gradient && !is_forward_only_, given.source, given.view});
  const Var added = var(size() - 1);
  if (on_record) on_record(added);
  return added;
}

Gradients Tape::backward(Var result) {
  node(result);  // Refuses a result from another tape.
  return Sweep(result).finish();
}

Sweep::Sweep(Var result, std::optional<std::span<const Var>> wanted)
    : gradients_(result, wanted), at_(result.id() + 1) {
  const Real one = 1;  // dL/dL
  if (gradients_.wants(result)) {
    gradients_.set(result, result.tape().constant(result.shape(), {&one, 1}));
  }
}

Gradients Sweep::finish() {
  while (step()) {
  }
  return gradients_;
}

// The chain rule. A node's users all come after it on the tape, so by the time the sweep reaches
// it they have all contributed, and its gradient is complete. The rules compute with ordinary ops,
// so the gradients land on the tape too and can be differentiated in turn.
bool Sweep::step() {
  const Tape& tape = gradients_.result().tape();
  while (--at_ >= gradients_.first()) {
    const Var result = tape.var(at_);
    const std::optional<Var> gradient = gradients_.find(result);
    const Node node = tape.node(result);
    if (!gradient || node.inputs.empty()) continue;

    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const Var input = node.inputs[i];
      if (!gradients_.wants(input)) continue;
      const Var contribution = node.rule({*gradient, result, i, &gradients_});
      if (contribution.is_no_gradient()) continue;
      require(*tape.node(contribution).shape == input.shape(),
              "the rule of {} gave input {} a gradient of shape {}, but that input has shape {}",
              node.op, i, contribution.shape(), input.shape());
      const std::optional<Var> so_far = gradients_.find(input);
      gradients_.set(input, so_far ? *so_far + contribution : contribution);
    }
    return true;
  }
  return false;
}

Var Tape::constant(const Shape& shape, std::span<const Real> values) {
  require(std::ssize(values) == shape.size(), "a constant of shape {} needs {} values, not {}",
          shape, shape.size(), values.size());
  const auto copy = [&](std::span<Real> y) { std::ranges::copy(values, y.begin()); };
  return record("constant", shape, {}, copy, no_gradient);
}

Var Tape::as_variable(Var constant) {
  nodes_[constant.id()].op = "variable";
  nodes_[constant.id()].needs_gradient = !is_forward_only_;
  return constant;
}

// With one node for all its uses, a parameter has one gradient, which each use adds to.
// `parameters` remembers that node, and gradients[parameter] looks it up there.
Var Tape::parameter(const Parameter& parameter) {
  const Version::Stamp version = parameter.version().stamp();
  const bool is_learned = !parameter.is_frozen() && !is_forward_only_;
  if (const auto* use = parameters.latest(parameter)) {
    const Node& known = node(use->node);
    if (known.source == version && known.needs_gradient == is_learned) return use->node;
  }
  const Tensor& value = parameter.value();
  const Var added =
      append({"parameter", &value.shape(), value.begin(), {}, {}, is_learned, version});
  parameters.add(parameter, added);
  return added;
}

void Tape::reset() {
  nodes_.clear();
  parameters.clear();
  arena.reset();
  version_.advance();
}

Real Var::item() const {
  require(size() == 1, "item() needs one element, but the shape is {}", shape());
  return values()[0];
}

}  // namespace tapewalk
