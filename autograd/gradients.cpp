// Asking for gradients, and looking them up.

#include <algorithm>

#include "autograd/backward.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {

template <class Visit>
void Tape::for_each_node(const Parameter& parameter, const Visit& visit) const {
  if (!has_parameter_twice_) {
    if (const int id = latest_node(parameter); id >= 0) visit(id);
    return;
  }
  for (const int id : parameters_) {
    if (parameter.epoch().issued(nodes_[id].source)) visit(id);
  }
}

Gradients Tape::backward(Var result) { return recycler_.backward(result, {}); }

Gradients Tape::backward(Var result, std::span<const Var> wanted) {
  for (const Var x : wanted) node(x);  // Refuses a Var from another tape.
  return recycler_.backward(result, keep(wanted));
}

Gradients Tape::backward(Var result, std::initializer_list<Var> wanted) {
  return backward(result, std::span(wanted.begin(), wanted.size()));
}

Gradients Tape::backward(Var result, const std::vector<NamedParameter>& wanted) {
  const std::span<int> ids = scratch<int>(wanted.size() + parameters_.size());
  std::size_t count = 0;
  for (const auto& [name, parameter] : wanted) {
    for_each_node(*parameter, [&](int id) {
      if (!has_parameter_twice_ || std::ranges::count(ids.first(count), id) == 0) ids[count++] = id;
    });
  }
  return recycler_.backward(result, ids.first(count));
}

// Only a node that depends on a wanted one lies on a path from it to the result.
Gradients::Gradients(Var result, WantedNodes wanted) : result_(result) {
  Tape& tape = result.tape();
  require(result.size() == 1, "backward needs one number, but the shape is {}. Take a sum or mean",
          result.shape());
  require(!tape.is_forward_only(), "backward: the tape is forward_only, and has kept no rules");
  const int end = result.id() + 1;
  if (wanted) first_ = wanted->empty() ? end : std::min(end, std::ranges::min(*wanted));
  entries_ = tape.scratch<int>(end - first_);
  std::ranges::fill(entries_, wanted ? not_wanted : none_yet);
  if (!wanted) return;

  for (const int id : *wanted) {
    if (id < end) entry(id) = none_yet;
  }
  for (int id = first_; id < end; ++id) {
    for (const int input : tape.nodes_[id].inputs) {
      if (is_wanted(input)) entry(id) = none_yet;
    }
  }
}

std::optional<Var> Gradients::find(Var x) const {
  Tape& tape = result_.tape();
  tape.node(x);  // Refuses a Var from another tape.
  if (x.id() < first_ || x.id() > result_.id() || entry(x.id()) < 0) return std::nullopt;
  Node& gradient = tape.nodes_[entry(x.id())];
  if (gradient.storage == NodeStorage::running_total) {
    gradient.storage = NodeStorage::own;  // Now final.
  }
  return tape.var(entry(x.id()));
}

std::optional<Var> Gradients::find(const Parameter& parameter) const {
  const Tape& tape = result_.tape();
  std::optional<Var> total;
  tape.for_each_node(parameter, [&](int id) {
    if (const auto part = find(tape.var(id))) total = total ? *total + *part : *part;
  });
  return total;
}

Var Gradients::operator[](Var x) const {
  const std::optional<Var> gradient = find(x);
  return gradient ? *gradient : zeros(x.shape(), x.id());
}

Var Gradients::operator[](const Parameter& parameter) const {
  const std::optional<Var> gradient = find(parameter);
  return gradient ? *gradient : zeros(parameter.shape(), result_.tape().latest_node(parameter));
}

// The gradient of node `id`, which has been given none.
Var Gradients::zeros(const Shape& shape, int id) const {
  Tape& tape = result_.tape();
  require(id < 0 || id > result_.id() || !tape.nodes_[id].needs_gradient || is_wanted(id),
          "backward was asked for some gradients only, and not for this one of shape {}", shape);
  return broadcast_to(tape.constant(0), shape);
}

}  // namespace tapewalk
