#pragma once

#include <memory>

#include "nn/module.hpp"

namespace tapewalk {

// If these layers start with Linear, Tanh or ReLU, Linear and so on, it applies those to x in fewer
// trips through memory, and says how many they were. Otherwise it returns 0.
int fuse_dense_layers(std::span<const std::shared_ptr<Module>> layers, Var& x);

}  // namespace tapewalk
