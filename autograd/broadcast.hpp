#pragma once

// How a tensor is broadcast to a larger shape, and how a larger one is reduced to it.

#include "autograd/kernels/kernels.hpp"
#include "autograd/tape.hpp"

namespace tapewalk {

// Whether NumPy's rule takes `from` to `to`: counted from the last axis, each length is equal or 1.
bool broadcasts_to(const Shape& from, const Shape& to);

// Of two shapes, the one that the other broadcasts to. Throws if there is none.
const Shape& common_shape(const char* op, const Shape& a, const Shape& b);

// [2,3,4,5] around axis 1 is {2, 3, 20}.
kernels::Around around(const Shape& shape, int axis);

// Writes x, reduced by a kernel such as kernels::sum to a `shape` that broadcasts to x's, into y.
using ReductionKernel = void (*)(kernels::In x, kernels::Around axis, kernels::Out y);
void reduce_into(ReductionKernel reduce, Var x, const Shape& shape, std::span<Real> y);

}  // namespace tapewalk
