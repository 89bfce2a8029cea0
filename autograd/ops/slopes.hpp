#pragma once

// The gradient g times a derivative, in one pass where ordinary ops would take several. Each is an
// op too, with a rule of its own.

#include "autograd/tape.hpp"

namespace tapewalk {

Var tanh_slope(Var g, Var y);     // g (1 - y^2)
Var sigmoid_slope(Var g, Var y);  // g y (1 - y)
Var times_sign(Var g, Var x);     // g sign(x)

// g (Phi(x) + x phi(x)), with the standard normal's distribution function and density.
Var gelu_slope(Var g, Var x);

}  // namespace tapewalk
