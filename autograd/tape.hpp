#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "autograd/arena.hpp"
#include "autograd/parameter.hpp"
#include "autograd/rule.hpp"
#include "autograd/var.hpp"

namespace tapewalk {

class Gradients;

// One line of the tape: an op, what it read, what it computed, and how to differentiate it.
struct Node {
  const char* op;
  const Shape* shape;
  const Real* values;
  std::span<const int> inputs;
  const Rule* rule = nullptr;
  [[no_unique_address]] Epoch::Stamp source{nullptr};  // Of a parameter: the state it was read in.
  bool needs_gradient = false;  // Whether it depends on a variable or a parameter.

  bool is_stale() const { return source.counter != nullptr && !source.is_current(); }
};

// A tape that passes one of these has most likely not been reset.
struct TapeLimits {
  int nodes = 1 << 24;
  std::size_t bytes = std::size_t{1} << 32;
};

// The record of a computation, as a list of nodes in the order in which they were computed.
//
//   Tape tape;
//   Var x = tape.variable(3);    // node 0
//   Var y = x * x;               // node 1: multiply(0, 0)
//   tape.backward(y)[x].item();  // 6
//
// The tape knows no op: each brings its own rule to record(). One thread uses a tape at a time.
class alignas(cache_line) Tape {
 public:
  explicit Tape(TapeLimits limits = {}) : arena_(limits.bytes), max_nodes_(limits.nodes) {}
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape() { reset(); }

  // Where a computation starts. Variables and parameters get gradients; constants do not.
  Var constant(const Shape& shape, std::span<const Real> values);
  Var constant(const Tensor& value) { return constant(value.shape(), value); }
  Var constant(Real value);
  Var variable(const Tensor& value) { return as_variable(constant(value)); }
  Var variable(Real value) { return as_variable(constant(value)); }
  Var parameter(const Parameter& parameter) {
    Node& added = append("parameter", store(parameter.shape()), parameter.value().begin());
    added.source = parameter.epoch().stamp();
    added.needs_gradient = true;
    parameters_.push_back(size() - 1);
    if (trap_) check_finite(added);
    return var(size() - 1);
  }

  // Records an op. forward(y) must write every element of the result; `rule` maps a Backward to a
  // Var, and must capture by value, since it runs later. `op` is a string literal.
  template <class Forward, class Lambda>
  TAPEWALK_INLINE Var record(const char* op, const Shape& shape, std::span<const Var> inputs,
                             const Forward& forward, Lambda rule) {
    bool needs_gradient = false;
    for (const Var input : inputs) needs_gradient |= node(input).needs_gradient;
    const Shape* first = inputs.empty() ? nullptr : node(inputs[0]).shape;
    const Shape* stored = first != nullptr && *first == shape ? first : store(shape);
    int* ids = arena_.allocate<int>(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) ids[i] = inputs[i].id();
    const std::span<Real> values(arena_.allocate<Real>(shape.size()), shape.size());
    if (trap_) poison(values);
    forward(values);

    Node& added = append(op, stored, values.data(), {ids, inputs.size()});
    if constexpr (!std::is_same_v<Lambda, NoGradient>) {
      added.needs_gradient = needs_gradient;
      if (needs_gradient) added.rule = keep(std::move(rule));
    }
    if (trap_) check_finite(added);
    return var(size() - 1);
  }

  // The gradient of a one-element result with respect to all that it was computed from.
  Gradients backward(Var result);

  // Forgets every node and expires every Var, but keeps the memory.
  void reset();

  // While on, the first op to make a NaN or an infinity throws, in either direction.
  void trap_non_finite(bool on = true) { trap_ = on; }

  int size() const { return size_; }
  Var var(int id) const { return Var(epoch_.stamp(), id); }
  TAPEWALK_INLINE const Node& node(Var x) const {
    if (x.stamp() != epoch_.stamp()) refuse_foreign(x);
    return nodes_[x.id()];
  }
  std::size_t bytes_held() const { return arena_.bytes_held() + capacity_ * sizeof(Node); }

  // The nodes that are parameters. One that is used twice has two.
  std::span<const int> parameters() const { return parameters_; }

 private:
  friend class Var;
  friend class Gradients;

  TAPEWALK_INLINE Node& append(const char* op, const Shape* shape, const Real* values,
                               std::span<const int> inputs = {}) {
    if (size_ == capacity_) grow();
    return *new (&nodes_[size_++]) Node{op, shape, values, inputs};
  }

  TAPEWALK_INLINE const Shape* store(const Shape& shape) {
    return shape.rank() == 0 ? &scalar_ : new (arena_.allocate<Shape>(1)) Shape(shape);
  }

  template <class Lambda>
  TAPEWALK_INLINE const Rule* keep(Lambda rule) {
    Rule* kept = new (arena_.allocate<RuleOf<Lambda>>(1)) RuleOf<Lambda>(std::move(rule));
    if constexpr (!std::is_trivially_destructible_v<Lambda>) rules_to_destroy_.push_back(kept);
    return kept;
  }

  Var as_variable(Var constant);
  [[gnu::cold]] void grow();
  [[gnu::cold]] static void poison(std::span<Real> values);
  [[gnu::cold]] void check_finite(const Node& node) const;
  [[noreturn]] static void refuse_foreign(Var x);
  [[noreturn]] static void refuse_stale(const Node& node);

  AlignedVector<Node> nodes_;  // The first size_ are in use.
  int size_ = 0, capacity_ = 0;
  Arena arena_;
  Epoch epoch_{this};
  AlignedVector<int> parameters_;
  std::vector<Rule*> rules_to_destroy_;
  Shape scalar_;  // The shape of every scalar, so that comparing two takes no reading.
  int max_nodes_;
  bool trap_ = false;
};

// The way in for every op, ours and yours: Tape::record on the tape of the first input.
template <class Forward, class Lambda>
TAPEWALK_INLINE Var record(const char* op, const Shape& shape, std::initializer_list<Var> inputs,
                           const Forward& forward, Lambda rule) {
  require(inputs.size() > 0, "{}: an op needs an input, through which it finds the tape", op);
  return inputs.begin()->tape().record(op, shape, {inputs.begin(), inputs.size()}, forward,
                                       std::move(rule));
}

const Shape& Var::shape() const { return *tape().nodes_[id()].shape; }
int Var::size() const { return tape().nodes_[id()].shape->size(); }

std::span<const Real> Var::values() const {
  const Node& node = tape().nodes_[id()];
  if (node.is_stale()) Tape::refuse_stale(node);
  return {node.values, static_cast<std::size_t>(node.shape->size())};
}

}  // namespace tapewalk
