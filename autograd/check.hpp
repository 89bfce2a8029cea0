#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "autograd/fused.hpp"
#include "base/verdict.hpp"

namespace tapewalk {

// Compares the tape's gradient of f at `inputs` with finite differences, element by element, and
// names the first that disagrees. f may return any shape. Order 2 checks second derivatives too.
//
//   check_gradients([](const std::vector<Var>& x) { return x[0] * tanh(x[1]); }, {a, b})
//
// In float it finds errors from about 1% up, in double from about 1e-6. Use inputs and results of
// about 1 in size: rounding hides a gradient below 1e-4 of that in float.
Verdict check_gradients(const VarFunction& f, const std::vector<Tensor>& inputs, int order = 1);

// The same for a function that reads parameters. They are nudged and then put back. Frozen ones
// are passed over, and so are elements of the result that a mask has made -infinity.
Verdict check_gradients(const std::function<Var(Tape&)>& f,
                        const std::vector<NamedParameter>& parameters);

// The same for one that has both inputs and parameters, as a layer does.
Verdict check_gradients(const VarFunction& f, const std::vector<Tensor>& inputs,
                        std::vector<NamedParameter> parameters);

// make(item) for each item: the arguments of a VarFunction.
std::vector<Var> vars_of(const auto& items, const auto& make) {
  std::vector<Var> vars;
  std::ranges::transform(items, std::back_inserter(vars), make);
  return vars;
}

}  // namespace tapewalk
