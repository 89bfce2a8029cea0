#pragma once

// The safetensors format, which PyTorch reads and writes:
//   8 bytes   the header's length, little-endian
//   header    JSON: {"name": {"dtype": "F32", "shape": [2,3], "data_offsets": [0,24]}, ...}
//   data      the tensors' bytes, with no gap or overlap

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "autograd/tensor.hpp"

namespace tapewalk {

struct StoredTensor {
  std::string dtype;
  Shape shape;
  std::string bytes;
  std::vector<std::string_view> borrowed{};  // In their place: pieces that are kept elsewhere.

  std::vector<std::string_view> pieces() const {
    return borrowed.empty() ? std::vector<std::string_view>{bytes} : borrowed;
  }

  static StoredTensor of(const Tensor& tensor);

  // Converts from any dtype but U64, which is for the states of generators.
  Tensor to_tensor() const;
};

struct TensorFile {
  std::map<std::string, StoredTensor> tensors;
  std::map<std::string, std::string> metadata;

  // Checks all of the file, and throws at the first thing wrong with it.
  static TensorFile parse(std::string_view bytes);
  std::string serialize() const;

  // The same bytes, as `header` and then each tensor's, with none copied.
  std::vector<std::string_view> pieces(std::string& header) const;
};

}  // namespace tapewalk
