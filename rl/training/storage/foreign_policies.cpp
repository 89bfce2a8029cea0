#include "rl/training/storage/foreign_policies.hpp"

#include <fstream>
#include <utility>

#include "base/text.hpp"
#include "envs/images.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

// Gives the names that start with `from` the start `to` in its place.
void rename_tensors(TensorFile& file, const std::string& from, const std::string& to) {
  for (auto& [name, tensor] : std::exchange(file.tensors, {})) {
    const std::string renamed = name.starts_with(from) ? to + name.substr(from.size()) : name;
    require(file.tensors.emplace(renamed, std::move(tensor)).second, "it has {} twice", renamed);
  }
}

void drop_tensors(TensorFile& file, const std::string& start) {
  std::erase_if(file.tensors, [&](const auto& entry) { return entry.first.starts_with(start); });
}

int last_layer(const TensorFile& file) {
  int last = -2;
  while (file.tensors.contains(fmt::format("{}.weight", last + 2))) last += 2;
  return last;
}

// A setting of the policy that changes its actions, and that its tensors do not show.
bool stated(const TensorFile& file, const std::string& name) {
  require(file.metadata.contains(name),
          "its actions depend on {0}, which a state dict does not hold. Save it with "
          "save_file(state, path, {{\"{0}\": str(model.policy.{0})}})",
          name);
  return index_of_name(file.metadata.at(name), {"false", "true"}) == 1;
}

// Its hidden layers are mlp_extractor.policy_net.0, .2, ..., and action_net comes after them.
void from_stable_baselines(TensorFile& file) {
  drop_tensors(file, "mlp_extractor.value_net.");
  drop_tensors(file, "value_net.");
  rename_tensors(file, "mlp_extractor.policy_net.", "");
  rename_tensors(file, "action_net.", fmt::format("{}.", last_layer(file) + 2));
  file.metadata["library"] = "stable-baselines3";

  // With use_sde its noise depends on the state, which ours cannot. The means still hold.
  const auto log_std = file.tensors.find("log_std");
  if (log_std != file.tensors.end() && log_std->second.shape.rank() == 2) {
    require(!stated(file, "squash_output"),
            "with squash_output its actions pass through a tanh, which no policy here has. Train "
            "it without");
    file.tensors.erase(log_std);
  }
}

// A switch that is on with probability sigmoid(z) is a choice with the logits (0, z).
void pair_logits(StoredTensor& stored) {
  const Tensor single = stored.to_tensor();
  const int switches = single.shape()[0], width = single.size() / switches;
  Tensor paired =
      Tensor::zeros(single.shape().rank() == 1 ? Shape{2 * switches} : Shape{2 * switches, width});
  for (int i = 0; i < single.size(); ++i) paired[i + (i / width + 1) * width] = single[i];
  stored = StoredTensor::of(paired);
}

// Its network is `actor` for choices, and `actor_mean` for numbers, with `actor_logstd` [1, n].
void from_cleanrl(TensorFile& file) {
  drop_tensors(file, "critic.");
  rename_tensors(file, "actor.", "");
  rename_tensors(file, "actor_mean.", "");
  rename_tensors(file, "actor_logstd", "log_std");
  const auto log_std = file.tensors.find("log_std");
  if (log_std != file.tensors.end()) log_std->second.shape = {log_std->second.shape.size()};
}

}  // namespace

TensorFile read_policy_file(const Path& path) {
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), 4);
  require(
      start != "PK\3\4",
      "{} is a zip file, as torch.save and Stable-Baselines3 write. Load it in Python, and save "
      "its state dict with safetensors.torch.save_file(model.policy.state_dict(), path), or "
      "for CleanRL save_file(agent.state_dict(), path)",
      path.string());

  TensorFile file = read_tensor_file(path);
  if (file.metadata.contains("activation")) {
    return file;  // One of ours, whose names are the user's.
  }
  with_context(path.string(), [&] {
    if (file.tensors.contains("action_net.weight")) from_stable_baselines(file);
    if (file.tensors.contains("actor.0.weight") || file.tensors.contains("actor_mean.0.weight")) {
      from_cleanrl(file);
    }
  });
  return file;
}

// For Stable-Baselines3, an image has three axes, and has not been through VecNormalize. Its
// channels are last unless the first axis is the shortest.
std::string stable_baselines_layout(const TensorFile& file, const EnvironmentSpec& environment) {
  const std::string& layout = environment.options.at(image_layout);
  const std::vector<int>& shape = environment.observation_shape;
  if (layout == "hw" || shape.size() == 2 || file.tensors.contains("standardize.mean")) {
    return "raw";
  }
  return shape[layout == "hwc" ? 1 : 0] == std::ranges::min(shape) ? "chw" : "hwc";
}

void fit_foreign_policy(TensorFile& file, const EnvironmentSpec& environment) {
  if (file.metadata["library"] != "stable-baselines3" || last_layer(file) < 0) return;
  if (environment.is_byte_image && !stated(file, "normalize_images")) {
    Tensor weight = file.tensors.at("0.weight").to_tensor();
    for (Real& each : weight) each *= 255;
    file.tensors.at("0.weight") = StoredTensor::of(weight);
  }

  const std::vector<int>& counts = environment.actions.counts;
  if (counts.empty() || counts != std::vector(counts.size(), 2)) return;
  for (auto& [name, stored] : file.tensors) {
    if (name.starts_with(fmt::format("{}.", last_layer(file))) && stored.shape.rank() > 0 &&
        stored.shape[0] == std::ssize(counts)) {
      pair_logits(stored);
    }
  }
}

std::string conversion_advice(const TensorFile& file) {
  constexpr std::size_t most = 20;
  std::vector<std::string> names;
  for (const auto& [name, tensor] : file.tensors) {
    if (names.size() < most) names.push_back(fmt::format("{} {}", name, tensor.shape));
  }
  return fmt::format(
      "It has: {}{}.\nTapewalk reads the state dict of Stable-Baselines3's MlpPolicy for PPO or "
      "A2C, "
      "of CleanRL's Agent, or of nn.Sequential(Linear, activation, ..., Linear), whose names are "
      "0.weight, 0.bias, 2.weight and so on, with log_std for continuous actions. To convert it, "
      "put "
      "the policy's layers in such a Sequential, and save that with "
      "safetensors.torch.save_file(network.state_dict(), path)",
      names.empty() ? "no tensors" : join(names), file.tensors.size() > most ? ", and more" : "");
}

}  // namespace tapewalk
