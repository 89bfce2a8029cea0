#pragma once

// The products that matmul and linear come down to. They trust their callers about shapes.

#include "autograd/ops/ops.hpp"

namespace tapewalk::products {

Var times(Var a, Var b);                                   // A B
Var times_transposed(Var a, Var b);                        // A B^T
Var transposed_times(Var a, Var b);                        // A^T B
Var transposed_times(const Backward& back, Var a, Var b);  // The same, for a rule to return.
Var linear_of_rows(Var x, Var weight, Var bias);

}  // namespace tapewalk::products
