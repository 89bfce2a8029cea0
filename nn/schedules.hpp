#pragma once

// A learning-rate schedule is a factor on the first rate, as a function of the step:
//   adam.learning_rate = 1e-2 * cosine_decay(step, total_steps);

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tapewalk {

// From 1 down to 0 in a straight line: PyTorch's LinearLR from 1 to 0.
inline double linear_decay(double step, double total) { return std::max(0.0, 1 - step / total); }

// From 1 down to 0 along half a cosine: CosineAnnealingLR.
inline double cosine_decay(double step, double total) {
  return (1 + std::cos(std::numbers::pi * std::min(1.0, step / total))) / 2;
}

// Times `factor` after every `period` steps: StepLR, and with a period of 1, ExponentialLR.
inline double step_decay(double step, double period, double factor) {
  return std::pow(factor, std::floor(step / period));
}

}  // namespace tapewalk
