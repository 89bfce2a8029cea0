#pragma once

#include <optional>
#include <span>
#include <vector>

#include "autograd/arena.hpp"
#include "autograd/node.hpp"
#include "autograd/parameter.hpp"
#include "autograd/recycler.hpp"

namespace tapewalk {

class Gradients;
class Trace;

// A tape that passes one of these has most likely not been reset.
struct TapeLimits {
  int nodes = 1 << 24;
  std::size_t bytes = std::size_t{1} << 32;
};

// What trap_non_finite stops at. With `but_masks`, an op may make -infinity, as log(0) does of the
// logit of a forbidden action, and an op on constants may make either infinity.
enum class TrapMode { off, all, but_masks };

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
  TAPEWALK_INLINE Var parameter(const Parameter& parameter);  // The same node each time.

  // Records an op. forward(y) must write every element of the result; `rule` maps a Backward to a
  // Var, and must capture by value, since it runs later. `op` is a string literal.
  template <class Forward, class Lambda>
  TAPEWALK_INLINE Var record(const char* op, const Shape& shape, std::span<const Var> inputs,
                             const Forward& forward, Lambda rule) {
    const std::span<Real> values = make_room(shape.size());
    forward(values);
    return append(op, shape, values.data(), inputs, std::move(rule));
  }

  // The gradient of a one-element result with respect to all that it was computed from.
  Gradients backward(Var result);

  // The same for some inputs only. No work is done for any other.
  Gradients backward(Var result, std::span<const Var> wanted);
  Gradients backward(Var result, std::initializer_list<Var> wanted);
  Gradients backward(Var result, const std::vector<NamedParameter>& wanted);

  // Forgets every node and expires every Var, but keeps the memory.
  void reset();

  // While on, ops keep only their results, which is all that acting and predicting need.
  void forward_only(bool on = true) { is_forward_only_ = on; }
  bool is_forward_only() const { return is_forward_only_; }

  // While on, the first op to make a NaN or an infinity throws, in either direction.
  void trap_non_finite(bool on = true) { trap_ = on ? TrapMode::all : TrapMode::off; }
  void trap_non_finite(TrapMode trap) { trap_ = trap; }

  // Memory that lasts until reset and is not initialized, for what a forward leaves for its rule.
  template <class T = Real>
  TAPEWALK_INLINE std::span<T> scratch(std::size_t count) {
    return {arena_.allocate<T>(count), count};
  }

  // Records an op whose result is x's own numbers, from number `first` on, and copies nothing.
  template <class Lambda>
  Var record_view(const char* op, const Shape& shape, Var x, int first, Lambda rule) {
    const Var y = append(op, shape, x.place().data() + first, {&x, 1}, std::move(rule));
    nodes_[y.id()].source = nodes_[x.id()].source;
    nodes_[y.id()].storage = NodeStorage::view;
    return y;
  }

  // Records an op that adds to inputs[0], which Backward::running_total gave.
  template <class Forward, class Lambda>
  Var record_in_place(const char* op, std::initializer_list<Var> inputs, const Forward& forward,
                      Lambda rule) {
    const std::span<Real> values = take_over(*inputs.begin());
    forward(values);
    const Var y = append(op, inputs.begin()->shape(), values.data(), inputs, std::move(rule));
    nodes_[y.id()].storage = NodeStorage::running_total;
    return y;
  }

  // Shards sets this on a tape that has a part of a batch, for layers that change as they run.
  struct ShardLabel {
    std::int64_t batch;
    int index;
  };
  std::optional<ShardLabel> shard;

  Trace* trace = nullptr;  // While one is being made: see trace.hpp.

  int size() const { return size_; }
  Var var(int id) const { return Var(epoch_.stamp(), id); }
  TAPEWALK_INLINE const Node& node(Var x) const {
    if (x.stamp() != epoch_.stamp()) refuse_foreign(x);
    return nodes_[x.id()];
  }
  std::size_t bytes_held() const { return arena_.bytes_held() + nodes_.size() * sizeof(Node); }

  // The nodes that are parameters. One that changed between two uses has two.
  std::span<const int> parameters() const { return parameters_; }

 private:
  friend class Var;
  friend class Gradients;
  friend class Sweep;
  friend class Recycler;

  TAPEWALK_INLINE std::span<Real> make_room(int size) {
    const std::span<Real> room =
        size < Recycler::least_size ? scratch(size) : recycler_.make_room(size);
    if (trap_ != TrapMode::off) poison(room);
    return room;
  }

  // The rule is kept only if a gradient can flow through it.
  template <class Lambda>
  TAPEWALK_INLINE Var append(const char* op, const Shape& shape, const Real* values,
                             std::span<const Var> inputs, Lambda rule) {
    bool needs_gradient = false;
    for (const Var input : inputs) needs_gradient |= node(input).needs_gradient;
    Node& added = add_node(op, keep(shape, inputs), values);
    if (!is_forward_only_) {
      added.inputs = keep(inputs);
      if (needs_gradient) added.rule = keep_rule(std::move(rule));
      added.needs_gradient = added.rule != nullptr;
    }
    if (trap_ != TrapMode::off) check_finite(added, inputs);
    return var(size_ - 1);
  }

  TAPEWALK_INLINE Node& add_node(const char* op, const Shape* shape, const Real* values) {
    if (size_ == capacity_) grow();
    return *new (&nodes_[size_++]) Node{op, shape, values};
  }

  // Copies that last until reset. Most results have their first input's shape, and use that.
  TAPEWALK_INLINE const Shape* keep(const Shape& shape, std::span<const Var> inputs) {
    if (shape.rank() == 0) return &scalar_;
    const Shape* first = inputs.empty() ? &scalar_ : nodes_[inputs[0].id()].shape;
    return *first == shape ? first : new (arena_.allocate<Shape>(1)) Shape(shape);
  }

  TAPEWALK_INLINE std::span<const int> keep(std::span<const Var> inputs) {
    const std::span<int> ids = scratch<int>(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) ids[i] = inputs[i].id();
    return ids;
  }

  static const Rule* keep_rule(NoGradient /*none*/) { return nullptr; }
  template <class Lambda>
  TAPEWALK_INLINE const Rule* keep_rule(Lambda rule) {
    Rule* kept = new (arena_.allocate<RuleOf<Lambda>>(1)) RuleOf<Lambda>(std::move(rule));
    if constexpr (!std::is_trivially_destructible_v<Lambda>) rules_to_destroy_.push_back(kept);
    return kept;
  }

  Var as_variable(Var constant);
  TAPEWALK_INLINE Var add_parameter(const Parameter& parameter);
  Var find_or_add(const Parameter& parameter);
  int latest_node(const Parameter& parameter) const;
  template <class Visit>
  void for_each_node(const Parameter& parameter, const Visit& visit) const;
  std::span<Real> take_over(Var total);
  [[gnu::cold]] void make_readable(int id);
  [[gnu::cold]] void grow();
  [[gnu::cold]] static void poison(std::span<Real> values);
  [[gnu::cold]] void check_finite(const Node& node, std::span<const Var> inputs) const;
  [[noreturn]] static void refuse_foreign(Var x);

  AlignedVector<Node> nodes_;  // The first size_ are in use.
  int size_ = 0, capacity_ = 0;
  bool is_forward_only_ = false;
  TrapMode trap_ = TrapMode::off;
  Arena arena_;
  Epoch epoch_{this};
  Shape scalar_;  // The shape of every scalar, so that comparing two takes no reading.
  int max_nodes_;
  std::vector<Rule*> rules_to_destroy_;
  Recycler recycler_{*this};

  AlignedVector<int> parameters_;
  AlignedVector<int> latest_nodes_;  // Places in that list, by the index of a parameter's epoch.
  bool has_parameter_twice_ = false;
};

// The way in for every op, ours and yours: Tape::record on the tape of the first input.
template <class Forward, class Lambda>
TAPEWALK_INLINE Var record(const char* op, const Shape& shape, std::initializer_list<Var> inputs,
                           const Forward& forward, Lambda rule) {
  require(inputs.size() > 0, "{}: an op needs an input, through which it finds the tape", op);
  return inputs.begin()->tape().record(op, shape, {inputs.begin(), inputs.size()}, forward,
                                       std::move(rule));
}

Var Tape::parameter(const Parameter& parameter) {
  return is_forward_only_ ? add_parameter(parameter) : find_or_add(parameter);
}

Var Tape::add_parameter(const Parameter& parameter) {
  Node& added = add_node("parameter", keep(parameter.shape(), {}), parameter.value().begin());
  added.source = parameter.epoch().stamp();
  added.storage = NodeStorage::parameter;
  if (trap_ != TrapMode::off) check_finite(added, {});
  return var(size_ - 1);
}

const Shape& Var::shape() const { return *tape().nodes_[id()].shape; }
int Var::size() const { return tape().nodes_[id()].shape->size(); }

std::span<const Real> Var::values() const {
  if (tape().trace != nullptr) tape().trace = nullptr;
  return place();
}

std::span<const Real> Var::place() const {
  Tape& owner = tape();
  if (!owner.nodes_[id()].is_readable()) owner.make_readable(id());
  const Node& node = owner.nodes_[id()];
  return {node.values, static_cast<std::size_t>(node.shape->size())};
}

}  // namespace tapewalk
