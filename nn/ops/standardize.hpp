#pragma once

// The first half of a normalization layer. It sees x as [outer, groups, inner], and treats all
// the numbers of one group alike.

#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {

struct Standardized {
  Var values;                              // (x - mean) / sqrt(variance + epsilon)
  std::span<const Real> means, variances;  // Of each group. The variance divides by the count.
};
Standardized standardize(Var x, kernels::Around groups, Real epsilon);

}  // namespace tapewalk
