#include "rl/training/storage/scalings.hpp"

#include <cmath>

#include "nn/activations.hpp"
#include "nn/linear.hpp"
#include "nn/sequential.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

// y = (x - mean) scale, before the network or after it.
struct Scaling {
  Tensor mean, scale;
};

std::optional<Scaling> scaling_in(const TensorFile& state, const std::string& place) {
  if (!state.tensors.contains(place + ".mean")) return std::nullopt;
  return Scaling{state.tensors.at(place + ".mean").to_tensor(),
                 state.tensors.at(place + ".scale").to_tensor()};
}

// Before:  W ((x - mean) scale) + b  =  (W scale) x + (b - (W scale) mean)
// After:   (W x + b - mean) scale    =  (scale W) x + (b - mean) scale
void fold(const Scaling& scaling, const std::string& place, const Policy& policy,
          TensorFile& state) {
  const auto& [mean, scale] = scaling;
  const bool is_before = place == "standardize";
  const int layer = is_before ? 0 : static_cast<Sequential&>(*policy.network).size() - 1;
  StoredTensor& stored_weight = state.tensors.at(fmt::format("{}.weight", layer));
  StoredTensor& stored_bias = state.tensors.at(fmt::format("{}.bias", layer));
  Tensor weight = stored_weight.to_tensor(), bias = stored_bias.to_tensor();
  for (int i = 0; i < bias.size(); ++i) {
    double shift = 0;
    for (int j = 0; j < weight.shape()[1]; ++j) {
      weight.row(i)[j] *= scale[is_before ? j : i];
      if (is_before) shift += double{weight.row(i)[j]} * mean[j];
    }
    bias[i] = is_before ? bias[i] - shift : (bias[i] - mean[i]) * scale[i];
  }
  stored_weight = StoredTensor::of(weight);
  stored_bias = StoredTensor::of(bias);
}

// y = (x - mean) scale  gives  x = (y + mean scale) / scale
Scaling inverse_of(Scaling scaling) {
  for (int i = 0; i < scaling.mean.size(); ++i) {
    scaling.mean[i] *= -scaling.scale[i];
    scaling.scale[i] = 1 / scaling.scale[i];
  }
  return scaling;
}

// Where a mean is far larger than the spread, W x and W mean would cancel and leave only rounding.
bool would_cancel(const Scaling& scaling) {
  return !std::ranges::equal(scaling.mean, scaling.scale,
                             [](Real mean, Real scale) { return std::abs(mean * scale) <= 1000; });
}

}  // namespace

std::string activation_of(const Policy& policy) {
  Module& network = *policy.network;
  if (!policy.encoder.is_as_for_mlp() || typeid(network) != typeid(Sequential)) return "custom";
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

void fold_scalings(const Policy& policy, TensorFile& state) {
  for (const std::string place : {"standardize", "stretch"}) {
    const std::optional<Scaling> scaling = scaling_in(state, place);
    if (!scaling || (place == "standardize" && would_cancel(*scaling))) continue;
    fold(*scaling, place, policy, state);
    state.tensors.erase(place + ".mean");
    state.tensors.erase(place + ".scale");
  }
}

void adopt_weights(Policy& policy, Policy& source) {
  require(class_name(*policy.distribution) == class_name(*source.distribution),
          "it acts in another way, by {}, than this run's {}. Use the algorithm that trained it",
          class_name(*source.distribution), class_name(*policy.distribution));
  require(policy.network->to_string() == source.network->to_string(),
          "its network is\n{}\nbut these settings make\n{}", *source.network, *policy.network);
  const TensorFile own = state_dict(policy);
  TensorFile state = state_dict(source);
  if (!source.can_sample) state.tensors.at("log_std") = own.tensors.at("log_std");
  for (const auto& [place, of] : Choices{{"standardize", "observations"}, {"stretch", "actions"}}) {
    std::optional<Scaling> scaling = scaling_in(own, place);
    require(scaling || !scaling_in(state, place), "it needs --normalize-{} true", of);
    if (!scaling || scaling_in(state, place)) continue;
    if (activation_of(policy) == "custom") {
      scaling = {Tensor::zeros(scaling->mean.shape()), Tensor::ones(scaling->mean.shape())};
    } else {
      // A column that has not varied has the scale 0, which no weights could make up for.
      std::ranges::replace(scaling->scale, 0, 1);
      fold(inverse_of(*scaling), place, policy, state);
    }
    state.tensors[place + ".mean"] = StoredTensor::of(scaling->mean);
    state.tensors[place + ".scale"] = StoredTensor::of(scaling->scale);
  }
  load_state_dict(policy, state);
}

}  // namespace tapewalk
