#include "rl/training/storage/policy_file.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "envs/images.hpp"
#include "envs/layout.hpp"
#include "nn/weights.hpp"
#include "rl/algorithms/q_learning.hpp"
#include "rl/training/storage/foreign_policies.hpp"
#include "rl/training/storage/scalings.hpp"

namespace tapewalk {
namespace {

constexpr const char* policy_version = "1";

// All of an environment that a policy must fit.
std::string spaces_of(const EnvironmentSpec& environment) {
  const ActionSpace& space = environment.actions;
  return fmt::format("observations of {} and actions of {}",
                     environment.cells > 0
                         ? fmt::format("one of {} cells", environment.cells)
                         : fmt::format("{} numbers", environment.observation_size),
                     space.is_continuous ? fmt::format("{} numbers", space.size)
                                         : ActionSpace::multi_discrete(space.counts).to_string());
}

// As many numbers may mean something else in another shape, or in other units.
std::string form_of(const EnvironmentSpec& environment) {
  const std::vector<int>& shape = environment.observation_shape;
  if (shape.size() < (environment.frames > 1 ? 3 : 2)) return "vectors";
  return fmt::format("{} [{}]", environment.is_byte_image ? "byte images" : "arrays",
                     fmt::join(shape, ","));
}

// The metadata whose keys start with the prefix, without it.
Choices metadata_under(const std::string& prefix, const TensorFile& file) {
  Choices choices;
  for (const auto& [key, value] : file.metadata) {
    if (key.starts_with(prefix)) choices[key.substr(prefix.size())] = value;
  }
  return choices;
}

// The image_layout that the policy was trained with. Up to 0.2 all images were raw, and no file had
// a `layout`. Of a file that only has PyTorch's layers, whoever loads it may know better.
std::string image_layout_of(TensorFile& file, const EnvironmentSpec& spec, bool is_told) {
  if (file.metadata.contains("env.image_layout")) return file.metadata["env.image_layout"];
  if (file.metadata["library"] == "stable-baselines3") return stable_baselines_layout(file, spec);
  const bool is_ours = !file.metadata["format_version"].empty();
  return (is_ours ? file.metadata.contains("layout") : is_told) ? spec.options.at(image_layout)
                                                                : "raw";
}

const Environment& environment_for(TensorFile& file, const PolicyHints& hints,
                                   const Catalog& catalog) {
  const std::string& made_for = file.metadata["env"];
  require(!made_for.empty() || !hints.env.empty(), "it does not name its environment: give --env");
  const bool is_same = hints.env.empty() || folded(hints.env) == folded(made_for);
  Settings wanted{.env = hints.env.empty() ? made_for : hints.env,
                  .env_options = hints.env_options};
  if (is_same) wanted.env_options.merge(metadata_under("env.", file));
  if (file.metadata.contains("frames")) wanted.set("frames", file.metadata["frames"]);
  const auto find = [&] { return &environment_of(wanted, catalog); };
  const bool is_listed =
      std::ranges::any_of(catalog, [&](const auto& each) { return each->spec().name == made_for; });
  if (hints.env.empty() && !is_listed && !made_for.starts_with("gym:")) {
    return *with_context("load it with the program that has that environment", find);
  }
  const Environment& environment = *find();
  if (!environment.spec().options.contains(image_layout)) return environment;
  const std::string layout =
      image_layout_of(file, environment.spec(), hints.env_options.contains(image_layout));
  if (layout == environment.spec().options.at(image_layout)) return environment;
  wanted.env_options.emplace(image_layout, layout);
  return *find();
}

// Without `spaces`, the layers' sizes and log_std tell.
void require_fit(TensorFile& file, const EnvironmentSpec& spec) {
  const std::string& made_for = file.metadata["env"];
  const bool is_same = folded(made_for) == folded(spec.name);
  if (spec.options.contains(image_layout)) {
    const std::string layout = image_layout_of(file, spec, true);
    require(layout == spec.options.at(image_layout),
            "this policy takes its images with --env-option image_layout={}", layout);
  }
  const int frames =
      file.metadata.contains("frames") ? parse_whole_number(file.metadata["frames"], 1, 1000) : 1;
  require(frames == spec.frames || made_for.empty(), "this policy needs --frames {}", frames);
  const std::string& spaces = file.metadata["spaces"];
  const bool fits = !spaces.empty()
                        ? spaces == spaces_of(spec)
                        : is_same || made_for.empty() ||
                              file.tensors.contains("log_std") == spec.actions.is_continuous;
  require(fits, "this policy was made for {}{}{}, but this {} has {}", made_for,
          spaces.empty() ? "" : ", with ", spaces, spec.name, spaces_of(spec));
  const std::string& form = file.metadata["form"];
  require(form.empty() || form == form_of(spec),
          "this policy was made for {}, but this {} shows {}", form, spec.name, form_of(spec));
}

// If a Dict's keys now come in another order, puts a plain network's inputs in that order too.
void match_keys(TensorFile& file, const EnvironmentSpec& environment) {
  const std::string& now = environment.observation_keys;
  const std::string& then = file.metadata["keys"];
  if (then.empty() || now.empty() || then == now) return;
  require(std::ranges::is_permutation(split(then, ','), split(now, ',')),
          "this policy was made for the keys {}, but {} has {}", then, environment.name, now);
  require(file.metadata["activation"] != "custom",
          "its own network takes the keys in the order {}, but {} has {}: declare them as before",
          then, environment.name, now);

  std::map<std::string, std::vector<int>> columns;  // Three for "place:3".
  int width = 0;
  for (const std::string& key : split(then, ',')) {
    for (int left = std::stoi(split(key, ':').back()); left > 0; --left) {
      columns[key].push_back(width++);
    }
  }
  std::vector<int> source;  // Where each number of a frame was.
  for (const std::string& key : split(now, ',')) {
    std::ranges::copy(columns[key], std::back_inserter(source));
  }
  for (const char* name : {"0.weight", "standardize.mean", "standardize.scale"}) {
    if (!file.tensors.contains(name)) continue;
    const Tensor before = file.tensors.at(name).to_tensor();
    require(before.size() % width == 0, "{} is {}, but a frame has {} numbers", name,
            before.shape(), width);
    Tensor after = before;
    for (int i = 0; i < after.size(); ++i) after[i] = before[i - i % width + source[i % width]];
    file.tensors.at(name) = StoredTensor::of(after);
  }
}

// Describes the plain network that has the file's layers.
void read_layers(TensorFile& file, const PolicyHints& hints, const EnvironmentSpec& environment,
                 Settings& settings) {
  const int outputs = Plan(settings).make_distribution(environment.actions)->size;
  std::vector<Shape> layers;
  while (true) {
    const auto found = file.tensors.find(fmt::format("{}.weight", 2 * layers.size()));
    if (found == file.tensors.end() || found->second.shape.rank() != 2) break;
    layers.push_back(found->second.shape);
    require(layers.size() == 1 || layers.back()[1] == layers[layers.size() - 2][0],
            "{} does not take the outputs of the layer before it", found->first);
  }
  require(!layers.empty(), "it is not a policy that Tapewalk can read. {}",
          conversion_advice(file));
  for (const auto& entry : file.tensors) {
    const std::string owner = split(entry.first, '.')[0];
    require(to_number(owner) || owner == "log_std" || owner == "standardize" ||
                owner == "stretch" || file.metadata.contains("setting.distribution"),
            "{} is no part of a plain network. {}", entry.first, conversion_advice(file));
  }
  const int inputs = ObservationEncoder(environment, false, false).inputs();
  require(layers.front()[1] == inputs && layers.back()[0] == outputs,
          "this policy has {} inputs and {} outputs, but {} needs {} and {}", layers.front()[1],
          layers.back()[0], environment.name, inputs, outputs);

  settings.hidden.clear();
  for (std::size_t i = 1; i < layers.size(); ++i) settings.hidden.push_back(layers[i][1]);
  const std::string& stored = file.metadata["activation"];
  const std::string& activation = hints.activation.empty() ? stored : hints.activation;
  require(stored.empty() || folded(activation) == folded(stored), "this policy uses {}, not {}",
          stored, activation);
  require(!activation.empty() || layers.size() == 1,
          "it does not name its activation: give --activation tanh or --activation relu");
  if (!activation.empty()) settings.set("activation", activation);
}

TensorFile checked_file(const Path& path) {
  TensorFile file = read_policy_file(path);
  const std::string& version = file.metadata["format_version"];
  require(version.empty() || version == policy_version,
          "{}: it has format version {}, and this Tapewalk reads version {}", path.string(),
          version, policy_version);
  require(!file.metadata.contains("checksum"),
          "{}: it is a checkpoint; the policy is in policy.safetensors", path.string());
  return file;
}

Path file_at(const Path& path) { return is_directory(path) ? path / "policy.safetensors" : path; }

LoadedPolicy policy_of(TensorFile& file, const Environment& environment, const PolicyHints& hints,
                       const Networks& networks, const Parts& parts) {
  require_fit(file, environment.spec());
  match_keys(file, environment.spec());
  fit_foreign_policy(file, environment.spec());
  Settings settings{.parts = parts};
  with_context("load it with the program that trained it",
               [&] { settings.set(metadata_under("setting.", file)); });
  const bool is_custom = file.metadata["activation"] == "custom";
  const bool is_standard = settings.network != Network::mlp;  // An LSTM or a CNN of ours.
  require(!is_custom || is_standard || networks.policy || Plan(settings).policy_network,
          "it has a network of its own: load it with the program that trained it");
  if (!is_custom) read_layers(file, hints, environment.spec(), settings);
  settings.normalize_observations = file.tensors.contains("standardize.mean");
  settings.normalize_actions = file.tensors.contains("stretch.mean");
  Policy policy =
      make_policy(environment.spec(), settings, is_custom && !is_standard ? networks : Networks{});

  // The most likely action needs no standard deviation, so a file from elsewhere may leave it out.
  if (policy.log_std != nullptr) {
    policy.can_sample =
        !file.tensors.emplace("log_std", StoredTensor::of(policy.log_std->value())).second;
  }
  load_state_dict(policy, file);
  return {environment, std::move(policy)};
}

}  // namespace

void save_policy(Policy& policy, const EnvironmentSpec& environment, const Path& path) {
  TensorFile file = state_dict(policy);
  if (!policy.can_sample) file.tensors.erase("log_std");
  const std::string activation = activation_of(policy);
  if (activation != "custom") fold_scalings(policy, file);
  file.metadata = {{"format_version", policy_version}, {"env", environment.name},
                   {"spaces", spaces_of(environment)}, {"form", form_of(environment)},
                   {"layout", layout_of(environment)}, {"activation", activation}};
  if (!environment.observation_keys.empty()) file.metadata["keys"] = environment.observation_keys;
  if (environment.frames > 1) file.metadata["frames"] = std::to_string(environment.frames);
  for (const auto& [name, value] : environment.options) file.metadata["env." + name] = value;
  for (const auto& [name, value] : policy.distribution_settings) {
    file.metadata["setting." + name] = value;
  }
  write_file(path, file.serialize(), Durable::yes);
}

Choices policy_metadata(const Path& path) { return checked_file(file_at(path)).metadata; }

LoadedPolicy load_policy(const Path& path, const PolicyHints& hints, const Catalog& catalog,
                         const Networks& networks, const Parts& parts) {
  TensorFile file = checked_file(file_at(path));
  return with_context(file_at(path).string(), [&] {
    return policy_of(file, environment_for(file, hints, catalog), hints, networks, parts);
  });
}

Policy load_policy_for(const Environment& environment, const Path& path, const Settings& settings,
                       const Networks& networks) {
  TensorFile file = checked_file(file_at(path));
  const PolicyHints hints{.activation = settings.activation == Activation::tanh ? "tanh" : "relu"};
  return with_context(file_at(path).string(), [&] {
    return policy_of(file, environment, hints, networks, settings.parts).policy;
  });
}

Choices settings_to_start_from(Policy& policy) {
  Choices choices = policy.distribution_settings;
  const TensorFile state = state_dict(policy);
  if (state.tensors.contains("standardize.mean")) choices["normalize_observations"] = "true";
  if (state.tensors.contains("stretch.mean")) choices["normalize_actions"] = "true";
  const std::string activation = activation_of(policy);
  if (dynamic_cast<const QTable*>(policy.network.get()) != nullptr) return choices;
  if (choices.contains("network")) return choices;
  choices["network"] = activation == "custom" ? "own" : "mlp";
  if (activation == "custom") return choices;

  std::vector<std::string> widths;
  for (int layer = 2; state.tensors.contains(fmt::format("{}.weight", layer)); layer += 2) {
    widths.push_back(std::to_string(state.tensors.at(fmt::format("{}.weight", layer)).shape[1]));
  }
  choices["hidden"] = widths.empty() ? "none" : join(widths, ",");
  if (!widths.empty()) choices["activation"] = activation;
  return choices;
}

}  // namespace tapewalk
