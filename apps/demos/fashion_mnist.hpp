#pragma once

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "autograd/tensor.hpp"
#include "base/files.hpp"

namespace tapewalk {

struct LabelledImages {
  Tensor images;  // [count, 1, 28, 28], from 0 to 1
  Tensor labels;  // [count], from 0 to 9
};

// An IDX file of bytes starts with 0, 0, 8 and its rank. Then comes each axis's length, as four
// bytes with the highest first, and then the numbers.
inline Tensor read_idx(const Path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  require(file != nullptr,
          "it is missing, or cannot be opened. On Debian or Ubuntu, get it with\n"
          "  sudo apt-get install dataset-fashion-mnist\n"
          "Elsewhere, give --data a folder with the four .gz files of "
          "https://github.com/zalandoresearch/fashion-mnist");
  const auto read = [&](int count) {
    std::vector<unsigned char> bytes(count);
    require(gzread(file.get(), bytes.data(), count) == count, "it is cut off or damaged");
    return bytes;
  };
  const auto start = read(4);
  require(start[0] == 0 && start[1] == 0 && start[2] == 8, "it is not an IDX file of bytes");
  Shape shape;
  for (int axis = 0; axis < start[3]; ++axis) {
    std::int64_t length = 0;
    for (const unsigned char byte : read(4)) length = 256 * length + byte;
    shape.append(Integer(length));
  }
  const std::vector<unsigned char> numbers = read(shape.size());
  Tensor result = Tensor::zeros(shape);
  std::ranges::copy(numbers, result.begin());
  return result;
}

// The part "train" or "t10k", from a folder with the data set's four .gz files.
inline LabelledImages read_fashion_mnist(const Path& folder, const std::string& part) {
  const auto read = [&](const Path& path) {
    return with_context(path.string(), [&] { return read_idx(path); });
  };
  LabelledImages set{read(folder / (part + "-images-idx3-ubyte.gz")),
                     read(folder / (part + "-labels-idx1-ubyte.gz"))};
  const int count = set.labels.size();
  require(
      count > 0 && set.images.shape() == Shape{count, 28, 28} && std::ranges::max(set.labels) < 10,
      "{} has images {} and labels {}, not images of 28 by 28 with a label from 0 to 9 each",
      folder.string(), set.images.shape(), set.labels.shape());
  set.images.resize({count, 1, 28, 28});
  set.labels.resize({count});
  for (Real& pixel : set.images) pixel /= 255;
  return set;
}

}  // namespace tapewalk
