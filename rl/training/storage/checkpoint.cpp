#include "rl/training/storage/checkpoint.hpp"

namespace tapewalk {
namespace {

constexpr const char* checkpoint_version = "1";

// FNV-1a over the metadata and the tensors, in the order of their names. A flipped bit would
// otherwise resume a different run without a word.
std::string checksum_of(const TensorFile& file) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::string_view bytes) {
    for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  };
  for (const auto& [key, value] : file.metadata) {
    if (key != "checksum") add(key + value);
  }
  for (const auto& [name, tensor] : file.tensors) {
    add(name);
    std::ranges::for_each(tensor.pieces(), add);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

TensorFile Checkpoint::sealed(TensorFile file, const Notes& notes) {
  file.metadata = notes;
  file.metadata["format_version"] = std::string(checkpoint_version);
  file.metadata["checksum"] = checksum_of(file);
  return file;
}

void Checkpoint::require_intact(const TensorFile& file) {
  Notes notes = file.metadata;
  require(notes.contains("checksum"), "it is not a checkpoint");
  require(notes["format_version"] == checkpoint_version,
          "it has format version {}, and this Tapewalk reads version {}", notes["format_version"],
          checkpoint_version);
  require(notes["checksum"] == checksum_of(file), "it is damaged: its checksum does not match");
}

}  // namespace tapewalk
