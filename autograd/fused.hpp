#pragma once

// A fused op does the work of several ops in fewer trips through memory. It is given twice: as
// loops, for its value and its first derivative, and composed of other ops, which says what it
// means and gives every higher derivative. For an elementwise one, see formula.hpp.

#include <functional>
#include <vector>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

using VarFunction = std::function<Var(const std::vector<Var>& inputs)>;

// One with any number of results, whose gradients all come from one pass. It lives in the arena.
class FusedOp {
 public:
  // Puts the next result on the tape. Its values must last until the reset.
  Var add_result(const Shape& shape, const Real* values);

 protected:
  FusedOp(const char* op, std::span<const Var> given);

  // From dL/dy for each result, writes every element of dL/dx for each input whose dx is not null.
  virtual void backward(std::span<const Var> dy, std::span<Real* const> dx) = 0;
  virtual std::vector<Var> composed(const std::vector<Var>& x) const = 0;

  Var result(int i) const { return tape.var(first_result_ + i); }

  const char* name;
  Tape& tape;
  std::span<const Var> inputs;

 private:
  void rule(const Backward& back);
  Var differentiate_gradient(const Backward& back, int input) const;

  int first_result_ = 0, results_ = 0;
};

// As record(), but in place of a rule: gradient(back, dx) must write every element of dL/dx for the
// input asked about, and composed(inputs) is the same op again. Both capture by value.
template <class Forward, class Gradient, class Composed>
Var record_fused(const char* op, const Shape& shape, std::initializer_list<Var> operands,
                 // NOLINTNEXTLINE(performance-unnecessary-value-param): a function must decay.
                 const Forward& forward, Gradient gradient, Composed in_ops) {
  static_assert(CapturesByValue<Gradient> && CapturesByValue<Composed>, "use [=], not [&]");
  struct Op final : FusedOp {
    Op(const char* text, std::span<const Var> given, const Gradient& first, const Composed& second)
        : FusedOp(text, given), gradient_of(first), same_in_ops(second) {}
    void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
      for (int i = 0; i < std::ssize(dx); ++i) {
        if (dx[i]) gradient_of(Backward{dy[0], result(0), i}, std::span(dx[i], inputs[i].size()));
      }
    }
    std::vector<Var> composed(const std::vector<Var>& x) const override { return {same_in_ops(x)}; }

    Gradient gradient_of;
    Composed same_in_ops;
  };
  const Op fused(op, operands, gradient, in_ops);
  Tape& tape = operands.begin()->tape();
  const std::span<Real> values = tape.scratch(shape.size());
  forward(values);
  return tape.arena.keep(fused)->add_result(shape, values.data());
}

}  // namespace tapewalk
