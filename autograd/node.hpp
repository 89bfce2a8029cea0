#pragma once

#include <span>
#include <type_traits>

#include "autograd/var.hpp"

namespace tapewalk {

class Gradients;

// What a derivative rule is told. For an op y = f(x0, x1, ...) under a final result L, it is given
// dL/dy and must return dL/dx for one input, in that input's shape.
struct Backward {
  Var gradient;  // dL/dy
  Var result;    // y
  int input;     // Which input is asked about. Inputs that need no gradient never are.
  Gradients* so_far = nullptr;  // The gradients added up so far. Few rules need them.
};

// A rule is a lambda, and every lambda has its own type. This is how the tape holds any of them.
struct Rule {
  const void* lambda = nullptr;
  Var (*call)(const void* lambda, const Backward& back) = nullptr;

  Var operator()(const Backward& back) const { return call(lambda, back); }
};

// True of a [=] lambda, and false of a [&] one. A lambda that holds a reference does not have
// standard layout, and next to no other class that can be copied byte by byte lacks it.
template <class Lambda>
concept CapturesByValue =
    std::is_standard_layout_v<Lambda> || !std::is_trivially_copyable_v<Lambda>;

// One line of the tape: an op, what it computed, what it read, and how to differentiate it.
struct Node {
  const char* op;
  const Shape* shape;
  const Real* values;
  std::span<const Var> inputs{};
  Rule rule{};
  bool needs_gradient = false;  // Whether it depends on a variable or a parameter.

  // A parameter's numbers are read in place. This is its version then, so a later change shows.
  Version::Stamp source = Version::permanent();

  // A large slice or broadcast has a view in place of values, and is copied only if they are read.
  struct View;
  View* view = nullptr;
  const Real* copy_of_view() const;
};

}  // namespace tapewalk
