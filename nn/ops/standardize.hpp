#pragma once

// The two halves of a normalization layer. Each sees x as [outer, groups, inner], and treats all
// the numbers of one group alike.

#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {

struct Standardized {
  Var values;                              // (x - mean) / sqrt(variance + epsilon)
  std::span<const Real> means, variances;  // Of each group. The variance divides by the count.
};
Standardized standardize(Var x, kernels::Around groups, Real epsilon);

// x scale + shift, where those have a number for each group.
Var scale_and_shift(Var x, Var scale, Var shift, kernels::Around groups);

}  // namespace tapewalk
