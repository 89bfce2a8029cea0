#pragma once

// Starting weights of shape [outputs, inputs, ...], as in torch.nn.init:
//   layer.weight.edit() = orthogonal(layer.weight.shape(), random);

#include <numbers>

#include "autograd/tensor.hpp"

namespace tapewalk {

// What PyTorch's layers start with: uniform within 1 / sqrt(inputs) of zero.
Tensor default_uniform(const Shape& shape, int inputs, Random& random);

// Variance gain^2 * 2 / (fan_in + fan_out), which suits tanh.
Tensor xavier_uniform(const Shape& shape, Random& random, double gain = 1);
Tensor xavier_normal(const Shape& shape, Random& random, double gain = 1);

// Variance gain^2 / fan_in, which suits relu.
Tensor kaiming_uniform(const Shape& shape, Random& random, double gain = std::numbers::sqrt2);
Tensor kaiming_normal(const Shape& shape, Random& random, double gain = std::numbers::sqrt2);

// Rows (or columns, if there are fewer of those) of length `gain`, at right angles to each other.
Tensor orthogonal(const Shape& shape, Random& random, double gain = 1);

}  // namespace tapewalk
