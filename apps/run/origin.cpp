#include <fstream>

#include "apps/run/run_folder.hpp"
#include "nn/weights.hpp"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace tapewalk {
namespace {

std::string hash_of(const std::string& bytes) {
  return fmt::format("{:016x}", std::hash<std::string>()(bytes)).substr(6);
}

std::string hash_of_program() {
  char path[4096] = "/proc/self/exe";
#ifdef __APPLE__
  std::uint32_t size = sizeof(path);
  _NSGetExecutablePath(path, &size);
#endif
  std::ifstream file(path, std::ios::binary);
  if (!file) return "unknown";
  std::string hash;
  for (std::string block(1 << 16, 0); file.read(block.data(), 1 << 16).gcount() > 0;) {
    hash = hash_of(hash.append(block, 0, file.gcount()));
  }
  return hash;
}

}  // namespace

Choices origin_of_program() {
  static const std::string hash = hash_of_program();
  return {{"program_hash", hash}};
}

Choices origin_of(const Trainer& trainer, const Networks& networks, Trainer::Start start) {
  Choices origin = origin_of_program();
  const EnvironmentSpec& spec = trainer.environment().spec();
  if (!spec.source_hash.empty()) origin["source_hash"] = hash_of(spec.source_hash);
  if (start == Trainer::Start::from_a_checkpoint) return origin;

  Settings settings = trainer.settings();
  settings.seed = 0;
  if (const Path from = settings.from; !from.empty()) {
    origin["start_hash"] =
        hash_of(read_file(is_directory(from) ? from / "policy.safetensors" : from));
  } else if (networks.policy) {  // It may load its weights from a file.
    Policy first = make_policy(spec, settings, networks);
    origin["start_hash"] = hash_of(state_dict(first).serialize());
  }
  return origin;
}

}  // namespace tapewalk
