#include "nn/weights.hpp"

#include <set>

namespace tapewalk {

void save(Module& module, const Path& path) {
  write_file(path, state_dict(module).serialize(), Durable::yes);
}

void load(Module& module, const Path& path) {
  const TensorFile file = read_tensor_file(path);
  with_context(path.string(), [&] { load_state_dict(module, file); });
}

TensorFile state_dict(Module& module) {
  TensorFile file;
  for (const Module::Entry& entry : module.state()) {
    const bool is_new = file.tensors.emplace(entry.name, StoredTensor::of(entry.value())).second;
    require(is_new, "visit() gives two tensors the name {}", entry.name);
  }
  return file;
}

void load_state_dict(Module& module, const TensorFile& file) {
  const std::vector<Module::Entry> entries = module.state();
  std::vector<Tensor> loaded;
  std::set<std::string> wanted;
  std::string problems;
  for (const Module::Entry& entry : entries) {
    wanted.insert(entry.name);
    const auto found = file.tensors.find(entry.name);
    if (found == file.tensors.end()) {
      problems += fmt::format("\n  {} is missing", entry.name);
    } else if (found->second.shape != entry.value().shape()) {
      problems += fmt::format("\n  {} is {} in the file, but {} in the model", entry.name,
                              found->second.shape, entry.value().shape());
    } else {
      with_context(entry.name, [&] { loaded.push_back(found->second.to_tensor()); });
    }
  }
  for (const auto& [name, tensor] : file.tensors) {
    if (!wanted.contains(name)) problems += fmt::format("\n  {} is not in the model", name);
  }
  require(problems.empty(), "the weights do not fit the model:{}", problems);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].edit() = std::move(loaded[i]);
}

TensorFile read_tensor_file(const Path& path) {
  const std::string bytes = read_file(path);
  return with_context(path.string(), [&] { return TensorFile::parse(bytes); });
}

}  // namespace tapewalk
