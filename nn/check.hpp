#pragma once

// Each check puts the module's state and mode back afterwards.

#include "autograd/check.hpp"
#include "nn/module.hpp"

namespace tapewalk {

// Runs a module on a sample input and checks, in this order, that
//   - visit() names every parameter and Noise that forward() used,
//   - the gradients of the input and of every parameter match finite differences, in evaluation
//     mode, and in training mode too unless that is random,
//   - if it is declared repeatable, a trace gives what forward() gives, on other inputs too,
//   - after its state is saved, overwritten and loaded, it gives the same output.
// It cannot see a buffer left out of visit(), or a parameter that this input does not reach.
Verdict check_module(Module& module, const Tensor& input);

// The same for a layer that is called in another way, such as with two inputs.
Verdict check_module(Module& module, const VarFunction& call, const std::vector<Tensor>& inputs);

// The rules for a policy's or a critic's network, which are quick to check at any size. A step must
// get the same probability and value when it is learned from, among other rows, as when it was
// taken. So it refuses, by the layer's path,
//   - a layer that acts only in training mode, such as Dropout or a batch norm, and randomness,
//   - a forward that changes a buffer, or cannot run on one row with no gradients,
//   - a row of the output that depends on other rows, or on how many there are,
//   - a parameter that visit() does not name, and a false claim to be repeatable,
//   - a NaN or an infinity, but for the -infinity of a mask.
Verdict check_policy_network(Module& network, const Tensor& sample_rows);

}  // namespace tapewalk
