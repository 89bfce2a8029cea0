#pragma once

// Each loss is the mean over its elements or rows. None broadcasts: comparing [n,1] with [n] is a
// mistake far more often than it is meant.

#include "autograd/ops/ops.hpp"

namespace tapewalk {

Var mse_loss(Var prediction, Var target);

// Half the squared error up to `delta`, and growing in a straight line from there.
Var huber_loss(Var prediction, Var target, Real delta = 1);

// -log softmax(logits)[label], for logits [..., classes] and labels [...].
// Rows whose label is `ignore_index` add nothing and are not counted; if all are, the loss is 0.
Var cross_entropy(Var logits, Var labels, Integer ignore_index = -100);

// -t log sigmoid(z) - (1 - t) log(1 - sigmoid(z)), for logits z and targets t from 0 to 1.
Var binary_cross_entropy_with_logits(Var logits, Var targets);

}  // namespace tapewalk
