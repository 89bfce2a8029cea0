// Making a Policy, copying it, naming its weights, and the ways to run it that few need.

#include "nn/dropout.hpp"
#include "nn/normalization.hpp"
#include "rl/distributions.hpp"
#include "rl/policy.hpp"
#include "rl/sequences.hpp"

namespace tapewalk {
namespace {

Policy twin_of(const Policy& policy) {
  require(policy.remake != nullptr,
          "this Policy was put together by hand, and cannot make another network to copy into. To "
          "keep its weights, use state_dict(policy)");
  Policy twin = policy.remake();
  require(twin.network != policy.network,
          "to copy a Policy, the function that makes your network must make a new one each time");
  return twin;
}

}  // namespace

Policy::Policy(const EnvironmentSpec& environment, std::shared_ptr<Module> layers,
               Real first_log_std)
    : Policy(environment, ObservationEncoder(environment, true, false), std::move(layers),
             standard_distribution(environment.actions, first_log_std, false)) {
  require_one_mode(*network);
}

// Always in evaluation mode: a step must get the same probability when it is learned from as when
// it was taken, which dropout or batch statistics would spoil.
Policy::Policy(const EnvironmentSpec& environment, ObservationEncoder input,
               std::shared_ptr<Module> layers, std::unique_ptr<Distribution> actions)
    : encoder(std::move(input)),
      network(std::move(layers)),
      distribution(std::move(actions)),
      has_mask_(environment.actions.has_mask),
      state_size_(tapewalk::state_size(*network)) {
  network->eval();
  for (const NamedParameter& each : distribution->parameters()) {
    if (each.name == "log_std") log_std = each.parameter;
  }
}

Policy::Policy(const Policy& other) : Policy(twin_of(other)) { *this = other; }

// Into the weights that are here if they fit, so that whatever trains them goes on doing so.
Policy& Policy::operator=(const Policy& other) {
  if (this == &other) return *this;
  if (!network || to_string() != other.to_string()) *this = twin_of(other);
  const std::vector<Entry> from = const_cast<Policy&>(other).state();  // It is only read.
  const std::vector<Entry> to = state();
  for (std::size_t i = 0; i < to.size(); ++i) to[i].edit() = from.at(i).value();
  can_sample = other.can_sample;
  return *this;
}

// The network's tensors keep their own names, so that they match a plain torch.nn.Sequential.
void Policy::visit(Visitor& visitor) {
  network->visit(visitor);
  distribution->visit(visitor);
  if (encoder.standardize) visitor.child("standardize", *encoder.standardize);
}

Var Policy::outputs(Tape& tape, const Simulation& simulation) const {
  const std::vector<Real> seen = simulation.observation();
  const Var observations = tape.constant({1, static_cast<int>(seen.size())}, seen);
  if (!has_mask_) return forward(observations);
  const std::span<const bool> legal = simulation.legal();
  return outputs(observations,
                 tape.constant(Tensor::vector(std::vector<Real>(legal.begin(), legal.end()))));
}

Var Policy::remembering(const Shard& shard, const Batch& batch) const {
  return through_time(shard, batch, batch.start.states, state_size_,
                      [&](const Shard& packed) { return unmasked(packed.of(batch.observations)); });
}

void require_one_mode(Module& network) {
  for (const auto& [name, layer] : network.modules()) {
    require(
        dynamic_cast<Dropout*>(layer) == nullptr && dynamic_cast<BatchNorm*>(layer) == nullptr,
        "layer {}, a {}, would do nothing: a policy and a critic always run in evaluation mode. "
        "Take it out, or use LayerNorm",
        name, class_name(*layer));
  }
}

}  // namespace tapewalk
