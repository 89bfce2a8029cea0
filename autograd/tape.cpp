#include "autograd/tape.hpp"

#include <algorithm>
#include <cmath>

namespace tapewalk {

Var Tape::constant(const Shape& shape, std::span<const Real> values) {
  require(std::ssize(values) == shape.size(), "a constant of shape {} needs {} values, not {}",
          shape, shape.size(), values.size());
  const auto copy = [&](std::span<Real> y) { std::copy(values.begin(), values.end(), y.begin()); };
  return record("constant", shape, {}, copy, no_gradient);
}

Var Tape::constant(Real value) {
  const auto write = [&](std::span<Real> y) { y[0] = value; };
  return record("constant", {}, {}, write, no_gradient);
}

Var Tape::as_variable(Var constant) {
  nodes_[constant.id()].op = "variable";
  nodes_[constant.id()].needs_gradient = true;
  return constant;
}

void Tape::reset() {
  for (Rule* rule : rules_to_destroy_) rule->~Rule();
  rules_to_destroy_.clear();
  parameters_.clear();
  size_ = 0;
  arena_.reset();
  epoch_.advance();
}

void Tape::grow() {
  require(size() < max_nodes_,
          "the tape has {} nodes. A tape.reset() is probably missing from a loop; if not, "
          "construct the Tape with higher limits",
          size());
  nodes_.resize(size_ + std::min(size_ + 64, max_nodes_ - size_));
  capacity_ = static_cast<int>(nodes_.size());
}

// Under the trap, an element that a forward leaves unwritten shows up as a NaN.
void Tape::poison(std::span<Real> values) { std::fill(values.begin(), values.end(), NAN); }

// An infinity that was given, such as the logit of a forbidden action, may be passed along.
void Tape::check_finite(const Node& node) const {
  bool infinity_given = node.inputs.empty();
  std::string inputs;
  for (const int id : node.inputs) {
    if (!nodes_[id].is_stale()) {
      infinity_given |= std::ranges::any_of(var(id).values(), [](Real x) { return std::isinf(x); });
    }
    inputs += fmt::format("; input node {} is {} {}", id, nodes_[id].op, *nodes_[id].shape);
  }
  for (int i = 0; i < node.shape->size(); ++i) {
    const Real value = node.values[i];
    require(std::isfinite(value) || (std::isinf(value) && infinity_given),
            "{} (node {}) made {} at index {}{}", node.op, size() - 1,
            std::isnan(value) ? "NaN" : "an infinity",
            std::isfinite(value) ? "" : node.shape->index_of(i), inputs);
  }
}

void Tape::refuse_foreign(Var x) {
  x.tape();  // An expired Var has its own message.
  fail("this Var belongs to another tape. Copy its value over with tape.constant(x.tensor())");
}

void Tape::refuse_stale(const Node& node) {
  fail(
      "a parameter of shape {} has changed or ended since the tape read it. Call backward before "
      "the optimizer's step, or run the forward pass again",
      *node.shape);
}

void Var::refuse_expired() {
  fail(
      "this Var has expired: its tape was reset or has ended, or it was never given a value. To "
      "keep a result past tape.reset(), take its .tensor() or .item() before. In a rule, capture "
      "by value: [=], not [&]");
}

Real Var::item() const {
  require(size() == 1, "item() needs one element, but the shape is {}", shape());
  return values()[0];
}

}  // namespace tapewalk
