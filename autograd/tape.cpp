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
  nodes_[constant.id()].needs_gradient = !is_forward_only_;
  return constant;
}

// With one node for all its uses, a parameter has one gradient, which each use adds to.
Var Tape::find_or_add(const Parameter& parameter) {
  const Epoch::Stamp stamp = parameter.epoch().stamp();
  const bool needs_gradient = !parameter.is_frozen();
  if (const int id = latest_node(parameter); id >= 0) {
    if (nodes_[id].source == stamp && nodes_[id].needs_gradient == needs_gradient) return var(id);
    has_parameter_twice_ = true;
  }
  const Var added = add_parameter(parameter);
  nodes_[added.id()].needs_gradient = needs_gradient;
  parameters_.push_back(added.id());
  if (stamp.counter->index >= std::ssize(latest_nodes_)) {
    latest_nodes_.resize(2 * stamp.counter->index + 1);
  }
  latest_nodes_[stamp.counter->index] = static_cast<int>(parameters_.size()) - 1;
  return added;
}

// Or -1. The table is never cleared: an entry counts only if it leads back to the parameter.
int Tape::latest_node(const Parameter& parameter) const {
  const int index = parameter.epoch().stamp().counter->index;
  if (index >= std::ssize(latest_nodes_) || latest_nodes_[index] >= std::ssize(parameters_)) {
    return -1;
  }
  const int id = parameters_[latest_nodes_[index]];
  return id < size_ && parameter.epoch().issued(nodes_[id].source) ? id : -1;
}

std::span<Real> Tape::take_over(Var total) {
  require(node(total).storage == NodeStorage::running_total,
          "record_in_place can add only to what back.running_total() has just given");
  Node& taken = nodes_[total.id()];
  taken.storage = NodeStorage::overwritten;
  return {const_cast<Real*>(taken.values), static_cast<std::size_t>(taken.shape->size())};
}

void Tape::make_readable(int id) {
  require(!nodes_[id].is_stale(),
          "a parameter of shape {} has changed or ended since the tape read it. Call backward "
          "before the optimizer's step, or run the forward pass again",
          *nodes_[id].shape);
  if (nodes_[id].storage == NodeStorage::recycled) recycler_.recompute(id);
  require(nodes_[id].is_readable(), "node {} was a running total, and has since been added to", id);
}

void Tape::reset() {
  for (Rule* rule : rules_to_destroy_) rule->~Rule();
  rules_to_destroy_.clear();
  parameters_.clear();
  has_parameter_twice_ = false;
  size_ = 0;
  recycler_.reset();
  arena_.reset();
  epoch_.advance();
}

void Tape::grow() {
  require(capacity_ == std::ssize(nodes_), "{}", Recycler::not_repeatable);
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
void Tape::check_finite(const Node& node, std::span<const Var> inputs) const {
  const auto is_infinite = [](Real x) { return std::isinf(x); };
  bool may_be_infinite = inputs.empty() || (trap_ == TrapMode::but_masks && !node.needs_gradient);
  std::string sources;
  for (const Var input : inputs) {
    const Node& given = nodes_[input.id()];
    may_be_infinite |= given.is_readable() && std::ranges::any_of(input.values(), is_infinite);
    sources += fmt::format("; input node {} is {} {}", input.id(), given.op, *given.shape);
  }
  for (int i = 0; i < node.shape->size(); ++i) {
    const Real value = node.values[i];
    const bool is_mask = trap_ == TrapMode::but_masks && value == -infinity;
    if (std::isfinite(value) || is_mask || (std::isinf(value) && may_be_infinite)) continue;
    fail("{} (node {}) made {} at index {}{}", node.op, size() - 1,
         std::isnan(value) ? "NaN" : "an infinity", node.shape->index_of(i), sources);
  }
}

void Tape::refuse_foreign(Var x) {
  x.tape();  // An expired Var has its own message.
  fail("this Var belongs to another tape. Copy its value over with tape.constant(x.tensor())");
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
