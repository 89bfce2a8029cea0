#pragma once

#include "autograd/check.hpp"
#include "nn/module.hpp"

namespace tapewalk {

// Runs a module on a sample input and checks, in this order, that
//   - visit() names every parameter that forward() put on the tape,
//   - the gradients of the input and of every parameter match finite differences, in evaluation
//     mode, and in training mode too unless that is random,
//   - after its state is saved, overwritten and loaded, it gives the same output.
// It cannot see a buffer left out of visit(), or a parameter that this input does not reach.
// The module's state and mode are put back afterwards.
Verdict check_module(Module& module, const Tensor& input);

// The same for a layer that is called in another way, such as with two inputs.
Verdict check_module(Module& module, const VarFunction& call, const std::vector<Tensor>& inputs);

// The part of that which is quick at any size: in evaluation mode, the output is finite but for
// the -infinity of a mask, and visit() names every parameter that it used.
Verdict check_forward(Module& module, const Tensor& input);

}  // namespace tapewalk
