#pragma once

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

struct GELU : Module {
  Var forward(Var x) const override { return gelu(x); }
};

// Over the last axis.
struct LogSoftmax : Module {
  Var forward(Var x) const override { return log_softmax(x); }
};

}  // namespace tapewalk
