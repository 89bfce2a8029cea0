#pragma once

#include "autograd/tensor.hpp"
#include "base/files.hpp"

namespace tapewalk {

struct LabelledImages {
  Tensor images;  // [count, 1, 28, 28], from 0 to 1
  Tensor labels;  // [count], from 0 to 9
};

// The part "train" or "t10k", from a folder with the data set's four .gz files.
LabelledImages read_fashion_mnist(const Path& folder, const std::string& part);

}  // namespace tapewalk
