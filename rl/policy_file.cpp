#include "rl/policy_file.hpp"

#include "base/text.hpp"
#include "nn/activations.hpp"
#include "nn/linear.hpp"
#include "nn/weights.hpp"
#include "rl/fields.hpp"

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

// Makes the file of a plain network plain too, by moving its scalings into its outer layers.
void fold_scalings(const Policy& policy, TensorFile& file) {
  const auto fold_into = [&](int layer, const auto& fold, const Standardize& scaling) {
    StoredTensor& stored_weight = file.tensors.at(fmt::format("{}.weight", layer));
    StoredTensor& stored_bias = file.tensors.at(fmt::format("{}.bias", layer));
    Tensor weight = stored_weight.to_tensor();
    Tensor bias = stored_bias.to_tensor();
    fold(scaling, weight, bias);
    stored_weight = StoredTensor::of(weight);
    stored_bias = StoredTensor::of(bias);
  };
  const int last = static_cast<Sequential&>(*policy.network).size() - 1;
  if (policy.standardize) fold_into(0, fold_before, *policy.standardize);
  if (policy.stretch) fold_into(last, fold_after, *policy.stretch);
  for (const char* name :
       {"standardize.mean", "standardize.scale", "stretch.mean", "stretch.scale"}) {
    file.tensors.erase(name);
  }
}

// CartPole-v0 and CartPole-v1 differ only in their time limits, so a policy serves both.
std::string family(const std::string& name) {
  const std::string text = folded(name);
  return text.substr(0, text.rfind("-v"));
}

const Environment& environment_of(TensorFile& file, const PolicyHints& hints,
                                  const Catalog& catalog) {
  const std::string& made_for = file.metadata["env"];
  require(!made_for.empty() || !hints.env.empty(), "it does not name its environment: give --env");
  if (hints.env.empty()) {
    return *with_context("load it with the program that has that environment",
                         [&] { return &find_environment(made_for, catalog); });
  }
  const Environment& environment = find_environment(hints.env, catalog);
  require(made_for.empty() || family(made_for) == family(environment.spec().name),
          "this policy was made for {}, not for {}", made_for, environment.spec().name);
  return environment;
}

// Settings for the plain network that has the file's layers.
Settings settings_of(TensorFile& file, const PolicyHints& hints,
                     const EnvironmentSpec& environment) {
  std::vector<Shape> layers;
  while (true) {
    const auto found = file.tensors.find(fmt::format("{}.weight", 2 * layers.size()));
    if (found == file.tensors.end() || found->second.shape.rank() != 2) break;
    layers.push_back(found->second.shape);
    require(layers.size() == 1 || layers.back()[1] == layers[layers.size() - 2][0],
            "{} does not take the outputs of the layer before it", found->first);
  }
  require(!layers.empty(), "it is not a policy: it has no matrix 0.weight");
  require(layers.front()[1] == environment.observation_size &&
              layers.back()[0] == environment.actions.size,
          "this policy has {} inputs and {} outputs, but {} needs {} and {}", layers.front()[1],
          layers.back()[0], environment.name, environment.observation_size,
          environment.actions.size);

  Settings settings{.hidden = {}};
  for (std::size_t i = 1; i < layers.size(); ++i) settings.hidden.push_back(layers[i][1]);
  const std::string& stored = file.metadata["activation"];
  const std::string& activation = hints.activation.empty() ? stored : hints.activation;
  require(stored.empty() || folded(activation) == folded(stored), "this policy uses {}, not {}",
          stored, activation);
  require(!activation.empty() || layers.size() == 1,
          "it does not name its activation: give --activation tanh or --activation relu");
  if (!activation.empty()) {
    with_context("--activation", [&] { field("activation").set(settings, activation); });
  }
  return settings;
}

LoadedPolicy policy_of(TensorFile file, const PolicyHints& hints, const Catalog& catalog,
                       const Networks& networks) {
  const std::string& version = file.metadata["format_version"];
  require(version.empty() || version == policy_version,
          "it has format version {}, and this Tapewalk reads version {}", version, policy_version);
  require(!file.metadata.contains("checksum"),
          "it is a checkpoint; the policy is in policy.safetensors");
  const Environment& environment = environment_of(file, hints, catalog);

  const bool is_custom = file.metadata["activation"] == "custom";
  require(!is_custom || networks.policy,
          "it has a network of its own: load it with the program that trained it");
  Settings settings = is_custom ? Settings{} : settings_of(file, hints, environment.spec());
  settings.normalize_observations = file.tensors.contains("standardize.mean");
  settings.normalize_actions = file.tensors.contains("stretch.mean");
  Policy policy = make_policy(environment.spec(), settings, is_custom ? networks : Networks{});

  // The most likely action needs no deviation, so a file from elsewhere may leave it out.
  if (policy.log_std) file.tensors.emplace("log_std", StoredTensor::of(policy.log_std->value()));
  load_state_dict(policy, file);
  return {environment, std::move(policy)};
}

}  // namespace

void save_policy(Policy& policy, const EnvironmentSpec& environment, const Path& path) {
  TensorFile file = state_dict(policy);
  const std::string activation = activation_of(*policy.network);
  if (activation != "custom") fold_scalings(policy, file);
  file.metadata = {
      {"format_version", policy_version}, {"env", environment.name}, {"activation", activation}};
  write_file(path, file.serialize(), Durable::yes);
}

LoadedPolicy load_policy(const Path& path, const PolicyHints& hints, const Catalog& catalog,
                         const Networks& networks) {
  TensorFile file = read_tensor_file(path);
  return with_context(path.string(),
                      [&] { return policy_of(std::move(file), hints, catalog, networks); });
}

}  // namespace tapewalk
