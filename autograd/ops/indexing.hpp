#pragma once

// What the ops that read indices share.

#include "autograd/ops/ops.hpp"

namespace tapewalk {

TAPEWALK_INLINE int index_from(const char* op, Real value, int length) {
  if (!(value >= 0 && value < length && static_cast<int>(value) == value)) {
    fail("{}: index {} is not a whole number from 0 to {}", op, value, length - 1);
  }
  return static_cast<int>(value);
}

inline Var as_constant(Var x) { return x.tape().node(x).needs_gradient ? detach(x) : x; }

// A running total, with each element of x added where gather(total, axis, indices) would read it.
Var scatter_add(Var total, Var x, int axis, Var indices);

}  // namespace tapewalk
