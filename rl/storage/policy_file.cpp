#include "rl/storage/policy_file.hpp"

#include "base/text.hpp"
#include "nn/activations.hpp"
#include "nn/linear.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

constexpr const char* policy_version = "1";

// "tanh" or "relu" for a network such as mlp() makes, and "custom" for any other.
std::string activation_of(Module& network) {
  if (typeid(network) != typeid(Sequential)) return "custom";
  auto& layers = static_cast<Sequential&>(network);
  const auto alternates_with = [&](const std::type_info& activation) {
    for (int i = 0; i < layers.size(); ++i) {
      const Module& layer = layers[i];
      if (typeid(layer) != (i % 2 == 0 ? typeid(Linear) : activation)) return false;
    }
    return layers.size() % 2 == 1;
  };
  return alternates_with(typeid(Tanh)) ? "tanh" : alternates_with(typeid(ReLU)) ? "relu" : "custom";
}

// W ((x - mean) scale) + b  =  (W scale) x + (b - (W scale) mean)
void fold_before(const Standardize& standardize, Tensor& weight, Tensor& bias) {
  for (int i = 0; i < bias.size(); ++i) {
    double shift = 0;
    for (int j = 0; j < standardize.mean.size(); ++j) {
      weight.row(i)[j] *= standardize.scale[j];
      shift += double{weight.row(i)[j]} * standardize.mean[j];
    }
    bias[i] -= shift;
  }
}

// (W x + b - mean) scale  =  (scale W) x + (b - mean) scale
void fold_after(const Standardize& stretch, Tensor& weight, Tensor& bias) {
  for (int i = 0; i < bias.size(); ++i) {
    for (Real& value : weight.row(i)) value *= stretch.scale[i];
    bias[i] = (bias[i] - stretch.mean[i]) * stretch.scale[i];
  }
}

// Makes the file of a plain network plain too, by moving a scaling into one of its outer layers.
// Where a mean is far larger than the spread, W x and W mean would cancel and leave only rounding,
// so that scaling stays in the file.
template <class Fold>
void fold_scaling(TensorFile& file, const std::string& name, int layer, const Fold& fold) {
  if (!file.tensors.contains(name + ".mean")) return;
  Standardize scaling(0);
  scaling.mean = file.tensors.at(name + ".mean").to_tensor();
  scaling.scale = file.tensors.at(name + ".scale").to_tensor();
  for (int i = 0; i < scaling.mean.size() && name == "standardize"; ++i) {
    if (std::abs(scaling.mean[i] * scaling.scale[i]) > 1000) return;
  }
  StoredTensor& stored_weight = file.tensors.at(fmt::format("{}.weight", layer));
  StoredTensor& stored_bias = file.tensors.at(fmt::format("{}.bias", layer));
  Tensor weight = stored_weight.to_tensor();
  Tensor bias = stored_bias.to_tensor();
  fold(scaling, weight, bias);
  stored_weight = StoredTensor::of(weight);
  stored_bias = StoredTensor::of(bias);
  file.tensors.erase(name + ".mean");
  file.tensors.erase(name + ".scale");
}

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

// The metadata whose keys start with the prefix, without it.
Choices metadata_under(const std::string& prefix, const TensorFile& file) {
  Choices choices;
  for (const auto& [key, value] : file.metadata) {
    if (key.starts_with(prefix)) choices[key.substr(prefix.size())] = value;
  }
  return choices;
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
  const Environment& environment =
      hints.env.empty() && !is_listed && !made_for.starts_with("gym:")
          ? *with_context("load it with the program that has that environment", find)
          : *find();

  // Without `spaces`, the layers' sizes and log_std tell.
  const EnvironmentSpec& spec = environment.spec();
  const std::string& spaces = file.metadata["spaces"];
  const bool fits = !spaces.empty()
                        ? spaces == spaces_of(spec)
                        : is_same || made_for.empty() ||
                              file.tensors.contains("log_std") == spec.actions.is_continuous;
  require(fits, "this policy was made for {}{}{}, but this {} has {}", made_for,
          spaces.empty() ? "" : ", with ", spaces, spec.name, spaces_of(spec));
  return environment;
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
  require(!layers.empty(), "it is not a policy: it has no matrix 0.weight");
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

LoadedPolicy policy_of(TensorFile file, const PolicyHints& hints, const Catalog& catalog,
                       const Networks& networks, const Parts& parts) {
  const std::string& version = file.metadata["format_version"];
  require(version.empty() || version == policy_version,
          "it has format version {}, and this Tapewalk reads version {}", version, policy_version);
  require(!file.metadata.contains("checksum"),
          "it is a checkpoint; the policy is in policy.safetensors");
  const Environment& environment = environment_for(file, hints, catalog);

  const bool is_custom = file.metadata["activation"] == "custom";
  require(!is_custom || networks.policy,
          "it has a network of its own: load it with the program that trained it");
  Settings settings{.parts = parts};
  with_context("load it with the program that trained it",
               [&] { settings.set(metadata_under("setting.", file)); });
  if (!is_custom) read_layers(file, hints, environment.spec(), settings);
  settings.normalize_observations = file.tensors.contains("standardize.mean");
  settings.normalize_actions = file.tensors.contains("stretch.mean");
  Policy policy = make_policy(environment.spec(), settings, is_custom ? networks : Networks{});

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
  const std::string activation =
      policy.encoder.is_as_for_mlp() ? activation_of(*policy.network) : "custom";
  if (activation != "custom") {
    fold_scaling(file, "standardize", 0, fold_before);
    fold_scaling(file, "stretch", static_cast<Sequential&>(*policy.network).size() - 1, fold_after);
  }
  file.metadata = {{"format_version", policy_version},
                   {"env", environment.name},
                   {"spaces", spaces_of(environment)},
                   {"activation", activation}};
  if (environment.frames > 1) file.metadata["frames"] = std::to_string(environment.frames);
  for (const auto& [name, value] : environment.options) file.metadata["env." + name] = value;
  for (const auto& [name, value] : policy.distribution_settings) {
    file.metadata["setting." + name] = value;
  }
  write_file(path, file.serialize(), Durable::yes);
}

LoadedPolicy load_policy(const Path& path, const PolicyHints& hints, const Catalog& catalog,
                         const Networks& networks, const Parts& parts) {
  TensorFile file = read_tensor_file(path);
  return with_context(path.string(),
                      [&] { return policy_of(std::move(file), hints, catalog, networks, parts); });
}

}  // namespace tapewalk
