#pragma once

#include <optional>

#include "autograd/tape.hpp"

namespace tapewalk {

// What backward returns: gradients[x] is dL/dx, a Var in x's shape. It expires with the tape's
// other handles.
class Gradients {
 public:
  // Zeros where L does not depend on x, and for a constant.
  Var operator[](Var x) const;
  Var operator[](const Parameter& parameter) const;

  // The same, but empty in place of those zeros.
  std::optional<Var> find(Var x) const;
  std::optional<Var> find(const Parameter& parameter) const;

  Var result() const { return result_; }  // L itself.

 private:
  friend class Sweep;
  explicit Gradients(Var result);
  void add(int id, Var contribution);
  Var zeros(const Shape& shape) const;

  static constexpr int none = -1;
  Var result_;
  std::span<int> gradient_of_;  // For each node up to the result, the node of its gradient.
};

// The backward pass, one node at a time. Tape::backward runs it to the end; step through it
// yourself to watch the gradients arrive.
class Sweep {
 public:
  explicit Sweep(Var result);

  // Applies the rule of the next node, which at() then names. False when none is left.
  bool step();
  int at() const { return at_; }
  const Gradients& gradients() const { return gradients_; }

 private:
  Gradients gradients_;
  int at_;
};

}  // namespace tapewalk
