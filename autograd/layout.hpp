#pragma once

// Slicing, permuting and broadcasting move no number: they only change where each is looked for.
// A large result of theirs stays such a view. Elementwise ops and other views read it where it
// lies, and any other op gets a contiguous copy, which is made when values() is first called.

#include "autograd/axes.hpp"
#include "autograd/kernels/strided.hpp"
#include "autograd/tape.hpp"

namespace tapewalk {

// Element [i,j,...] is data[i steps[0] + j steps[1] + ...]. The arguments are not checked.
struct Layout {
  Layout(const Shape& lengths, const Real* first);  // Contiguous.
  explicit Layout(Var x);

  Layout slice(int axis, int begin, int end) const;
  Layout permute(const Axes& order) const;
  Layout broadcast_to(const Shape& larger) const;
  operator kernels::Strided() const;

  Shape shape;
  const Real* data;
  std::array<int, Shape::max_rank> steps{};
};

// Where x's numbers are, broadcast to a shape if one is given.
kernels::Strided strided(Var x);
kernels::Strided strided(Var x, const Shape& shape);

// Records an op whose result is x's numbers in another layout.
Var record_layout(const char* op, Var x, const Layout& layout, Rule rule);

}  // namespace tapewalk
