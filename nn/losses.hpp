#pragma once

// Each loss is the mean over its elements or rows. None broadcasts: comparing [n,1] with [n] is a
// mistake far more often than it is meant.

#include "autograd/ops/ops.hpp"

namespace tapewalk {

Var mse_loss(Var prediction, Var target);

// Half the squared error up to `delta`, and growing in a straight line from there.
Var huber_loss(Var prediction, Var target, Real delta = 1);

// -log softmax(logits)[label], for logits [..., classes] and labels [...].
Var cross_entropy(Var logits, Var labels);

}  // namespace tapewalk
