#include "rl/agent.hpp"

#include "nn/init.hpp"
#include "nn/linear.hpp"

namespace tapewalk {
namespace {

// With orthogonal weights, `last_gain` sets the size of the first outputs.
std::shared_ptr<Module> make_network(const NetworkMaker& own, int inputs, int outputs,
                                     double last_gain, const Settings& settings, Random random) {
  if (own) {
    std::shared_ptr<Module> network = own(inputs, outputs, random);
    require(network != nullptr, "the function that makes your network returned null");
    return network;
  }
  std::vector<int> sizes{inputs};
  sizes.insert(sizes.end(), settings.hidden.begin(), settings.hidden.end());
  sizes.push_back(outputs);
  auto network = std::make_shared<Sequential>(mlp(sizes, settings.activation, random));
  if (settings.init == Init::orthogonal) {
    for (int i = 0; i < network->size(); i += 2) {
      auto& layer = static_cast<Linear&>((*network)[i]);
      const double gain = i + 1 == network->size() ? last_gain : std::numbers::sqrt2;
      layer.weight.edit() = orthogonal(layer.weight.shape(), random, gain);
      layer.bias.edit() = Tensor::zeros(layer.bias.shape());
    }
  }
  return network;
}

}  // namespace

Policy make_policy(const EnvironmentSpec& environment, const Settings& settings,
                   const Networks& networks) {
  Policy policy(
      environment,
      make_network(networks.policy, environment.observation_size, environment.actions.size, 0.01,
                   settings, stream_for(Purpose::policy_weights, settings.seed)),
      settings.log_std);
  if (settings.normalize_observations) policy.standardize.emplace(environment.observation_size);
  if (settings.normalize_actions) policy.stretch_to(environment.actions);
  return policy;
}

Agent::Agent(const EnvironmentSpec& environment, const Settings& settings, const Networks& networks)
    : policy(make_policy(environment, settings, networks)),
      actor(policy, settings.max_gradient_norm, stream_for(Purpose::policy_order, settings.seed)) {
  actor.adam.learning_rate = settings.lr;
  if (!settings.has_critic()) return;
  critic.emplace(make_network(networks.critic, environment.observation_size, 1, 1, settings,
                              stream_for(Purpose::critic_weights, settings.seed)),
                 policy.standardize ? &*policy.standardize : nullptr, settings.max_gradient_norm,
                 stream_for(Purpose::critic_order, settings.seed));
  critic->learner.adam.learning_rate = settings.critic_rate();

  // The two learn at the same time, on different threads.
  for (const NamedParameter& ours : critic->network->parameters()) {
    for (const NamedParameter& theirs : policy.parameters()) {
      require(ours.parameter != theirs.parameter,
              "the policy and the critic both use {}; they must share no parameter", ours.name);
    }
  }
}

}  // namespace tapewalk
