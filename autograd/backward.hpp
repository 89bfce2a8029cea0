#pragma once

#include <optional>

#include "autograd/tape.hpp"

namespace tapewalk {

// What backward returns: gradients[x] is dL/dx, a Var in x's shape. It expires with the tape's
// other handles.
class Gradients {
 public:
  // Zeros where L does not depend on x, and for a constant. If backward was asked for some inputs
  // only, it throws for one that was left out.
  Var operator[](Var x) const;
  Var operator[](const Parameter& parameter) const;

  // The same, but empty in place of those zeros and that error.
  std::optional<Var> find(Var x) const;
  std::optional<Var> find(const Parameter& parameter) const;

  Var result() const { return result_; }  // L itself.

 private:
  friend class Sweep;
  friend class Recycler;
  Gradients(Var result, WantedNodes wanted);
  bool is_wanted(int id) const { return id >= first_ && entry(id) != not_wanted; }
  int& entry(int id) const { return entries_[id - first_]; }
  Var zeros(const Shape& shape, int id) const;

  // For each node from first_ to the result, the node of its gradient, or one of these.
  static constexpr int none_yet = -1, not_wanted = -2;
  Var result_;
  int first_ = 0;
  std::span<int> entries_;
};

// The backward pass, one node at a time. Tape::backward runs it to the end; step through it
// yourself to watch the gradients arrive.
class Sweep {
 public:
  explicit Sweep(Var result, WantedNodes wanted = {});

  // Applies the rule of the next node, which at() then names. False when none is left.
  bool step();
  int at() const { return at_; }
  const Gradients& gradients() const { return gradients_; }

 private:
  friend struct Backward;
  void add(Var input, Var contribution);
  Var take_total(Var input);

  Gradients gradients_;
  int at_;
};

}  // namespace tapewalk
