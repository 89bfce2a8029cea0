#pragma once

#include <functional>
#include <span>
#include <vector>

#include "autograd/node.hpp"
#include "autograd/parameter.hpp"
#include "autograd/speed/arena.hpp"
#include "autograd/speed/parameter_table.hpp"

namespace tapewalk {

// A tape that passes one of these has most likely not been reset.
struct TapeLimits {
  int nodes = 1 << 24;
  std::size_t bytes = std::size_t{1} << (sizeof(std::size_t) > 4 ? 32 : 30);  // 4 GB, or 1 GB.
};

// The record of a computation, as a list of nodes in the order in which they were computed.
//
//   Tape tape;
//   Var x = tape.variable(3);    // node 0
//   Var y = x * x;               // node 1: multiply(0, 0)
//   tape.backward(y)[x].item();  // 6
//
// The tape knows no op: each brings its own rule to record(). One thread uses a tape at a time.
class alignas(cache_line) Tape {  // Aligned, so that two threads' tapes share no memory.
 public:
  explicit Tape(TapeLimits limits = {}) : arena(limits.bytes), max_nodes_(limits.nodes) {}

  // Where a computation starts. Variables and parameters get gradients; constants do not.
  Var constant(const Shape& shape, std::span<const Real> values);
  Var constant(const Tensor& value) { return constant(value.shape(), value); }
  Var constant(Real value) { return constant({}, {&value, 1}); }
  Var variable(const Tensor& value) { return as_variable(constant(value)); }
  Var variable(Real value) { return as_variable(constant(value)); }

  // A Parameter is a weight: a tensor that outlasts the tape. Its value() reads the numbers, and
  // its edit() gives them for writing and advances its version. A frozen one is not learned.
  Var parameter(const Parameter& parameter);

  // Records an op. forward(y) must write every element of the result, and `rule` maps a Backward to
  // a Var. `op` is a string literal.
  template <class Forward, class Lambda>
  Var record(const char* op, const Shape& shape, std::span<const Var> inputs,
             const Forward& forward, Lambda rule) {
    const std::span<Real> values = scratch(shape.size());
    forward(values);
    return append({op, &shape, values.data(), inputs, keep_rule(std::move(rule))});
  }

  // The gradient of a one-element result with respect to all that it was computed from.
  Gradients backward(Var result);

  // The same for some inputs only. No work is done for any other.
  Gradients backward(Var result, std::span<const Var> wanted);
  Gradients backward(Var result, std::initializer_list<Var> wanted);
  Gradients backward(Var result, const std::vector<NamedParameter>& wanted);

  void reset();  // Forgets every node and expires every Var, but keeps the memory.

  // While on, nothing needs a gradient, as in acting and predicting.
  void forward_only(bool on = true) { is_forward_only_ = on; }
  bool is_forward_only() const { return is_forward_only_; }

  // While on, the first op to make a NaN or an infinity throws. It works by setting `on_record`.
  void trap_non_finite(bool on = true);
  std::function<void(Var)> on_record;  // If set, it is shown each new node.

  // The three steps of record(). Scratch is memory that lasts until reset, and is not initialized.
  template <class T = Real>
  std::span<T> scratch(std::size_t count) {
    return arena.allocate<T>(count);
  }
  static Rule keep_rule(NoGradient /*none*/) { return {}; }
  template <class Lambda>
  Rule keep_rule(Lambda rule) {
    static_assert(
        CapturesByValue<Lambda>,
        "a rule runs after its op has returned, so it must capture by value: [=], not [&]");
    return {arena.keep(std::move(rule)), [](const void* kept, const Backward& back) -> Var {
              return (*static_cast<const Lambda*>(kept))(back);
            }};
  }
  Var append(const Node& given);

  int size() const { return static_cast<int>(nodes_.size()); }
  Var var(int id) const { return {version_.stamp(), id}; }
  const Node& node(Var x) const {
    require(&x.tape() == this,
            "this Var belongs to another tape. Copy its value over with tape.constant(x.tensor())");
    return nodes_[x.id()];
  }
  std::size_t bytes_held() const { return arena.bytes_held() + nodes_.capacity() * sizeof(Node); }

  Arena arena;                // Memory that reset takes back, all at once.
  ParameterTable parameters;  // Which nodes stand for which parameter.

 private:
  Var as_variable(Var constant);

  AlignedVector<Node> nodes_;  // A std::vector, aligned as the tape is.
  Version version_{this};
  int max_nodes_;
  bool is_forward_only_ = false;
};

// The way in for every op, ours and yours: Tape::record on the tape of the first input.
template <class Forward, class Lambda>
Var record(const char* op, const Shape& shape, std::initializer_list<Var> inputs,
           const Forward& forward, Lambda rule) {
  require(inputs.size() > 0, "{}: an op needs an input, through which it finds the tape", op);
  return inputs.begin()->tape().record(op, shape, inputs, forward, std::move(rule));
}

const Shape& Var::shape() const { return *tape().node(*this).shape; }

std::span<const Real> Var::values() const {
  const Node& node = tape().node(*this);
  if (!node.source.is_current()) refuse_changed_numbers(node.source);
  return {node.view ? node.copy_of_view() : node.values, std::size_t(node.shape->size())};
}

}  // namespace tapewalk
