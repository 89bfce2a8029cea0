// For libFuzzer: any bytes either load or throw an Error, and what loads survives a round trip.

#include "nn/weights.hpp"

#include <cstdlib>

#include "nn/linear.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tapewalk;
  TensorFile file;
  try {
    file = TensorFile::parse({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  const std::string bytes = file.serialize();
  if (TensorFile::parse(bytes).serialize() != bytes) std::abort();

  Random random(0);
  Linear layer(3, 2, random);
  const Tensor before = layer.weight.value();
  try {
    load_state_dict(layer, file);
  } catch (const Error&) {
    if (layer.weight.value() != before) std::abort();
  }
  return 0;
}
