#pragma once

#include <span>
#include <utility>

#include "autograd/var.hpp"

namespace tapewalk {

// What a derivative rule is told. For an op y = f(x0, x1, ...) under a final result L, it is given
// dL/dy and must return dL/dx for one input, in that input's shape.
struct Backward {
  Var gradient;  // dL/dy
  Var result;    // y
  int input;     // Which input is asked about. Inputs that need no gradient never are.
};

// Given in place of a rule by an op, such as a comparison, through which no gradient flows.
inline constexpr struct NoGradient {
} no_gradient;

// A rule is a lambda, and every lambda has its own type. This is how the tape holds any of them.
struct Rule {
  virtual ~Rule() = default;
  virtual Var operator()(Var gradient, Var result, int input) const = 0;
};

template <class Lambda>
struct RuleOf final : Rule {
  explicit RuleOf(Lambda rule) : lambda(std::move(rule)) {}
  Var operator()(Var gradient, Var result, int input) const override {
    return lambda(Backward{gradient, result, input});
  }
  Lambda lambda;
};

}  // namespace tapewalk
