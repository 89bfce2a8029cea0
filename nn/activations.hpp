#pragma once

#include <numbers>

#include "nn/module.hpp"

namespace tapewalk {

struct Tanh : Module {
  Var forward(Var x) const override { return tanh(x); }
};

struct ReLU : Module {
  Var forward(Var x) const override { return relu(x); }
};

struct Sigmoid : Module {
  Var forward(Var x) const override { return sigmoid(x); }
};

// x times the chance that a standard normal falls below x.
struct GELU : Module {
  Var forward(Var x) const override { return x * (1 + erf(x / std::numbers::sqrt2)) / 2; }
};

// Over the last axis.
struct LogSoftmax : Module {
  Var forward(Var x) const override { return log_softmax(x); }
};

}  // namespace tapewalk
