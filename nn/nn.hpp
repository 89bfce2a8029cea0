#pragma once

// Layers, losses, distributions, optimizers and weight files. Start reading at module.hpp.

#include "autograd/autograd.hpp"
#include "nn/activations.hpp"
#include "nn/adam.hpp"
#include "nn/categorical.hpp"
#include "nn/check.hpp"
#include "nn/dropout.hpp"
#include "nn/embedding.hpp"
#include "nn/gaussian.hpp"
#include "nn/init.hpp"
#include "nn/linear.hpp"
#include "nn/losses.hpp"
#include "nn/normalization.hpp"
#include "nn/rmsprop.hpp"
#include "nn/schedules.hpp"
#include "nn/sequential.hpp"
#include "nn/sgd.hpp"
#include "nn/weights.hpp"
