#pragma once

#include <span>
#include <type_traits>
#include <utility>

#include "autograd/var.hpp"

namespace tapewalk {

class Sweep;

// What a derivative rule is told. For an op y = f(x0, x1, ...) under a final result L, it is given
// dL/dy and must return dL/dx for one input, in that input's shape.
struct Backward {
  Var gradient;  // dL/dy
  Var result;    // y
  int input;     // Which input is asked about. Inputs that need no gradient never are.
  Sweep* sweep = nullptr;

  // For an op that read only a part of its input, such as slice. This is the sum of all that the
  // input has been given so far. The rule adds its part with record_in_place and returns the new
  // sum, so that its cost is that of the part.
  Var running_total() const;
};

// A rule is a lambda, and every lambda has its own type. This is how the tape holds any of them.
struct Rule {
  virtual ~Rule() = default;
  virtual Var operator()(const Backward& back) const = 0;
};

// A class that holds a reference does not have standard layout, and next to no other class that
// can be copied byte by byte lacks it.
template <class Lambda>
concept CapturesByValue =
    std::is_standard_layout_v<Lambda> || !std::is_trivially_copyable_v<Lambda>;

template <class Lambda>
struct RuleOf final : Rule {
  static_assert(CapturesByValue<Lambda>,
                "a rule runs after its op has returned, so it must capture by value: [=], not [&]");
  explicit RuleOf(Lambda rule) : lambda(std::move(rule)) {}
  Var operator()(const Backward& back) const override { return lambda(back); }
  Lambda lambda;
};

}  // namespace tapewalk
