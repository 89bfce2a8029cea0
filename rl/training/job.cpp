#include "rl/training/job.hpp"

namespace tapewalk {
namespace {

Plan checked_plan(Settings settings, const EnvironmentSpec& environment, const Networks& networks) {
  require(networks.any() || settings.network != Network::own,
          "the settings ask for networks of your own, but none were given");
  if (networks.any()) settings.network = Network::own;
  settings.env = environment.name;
  settings.env_options = environment.options;
  Plan plan(settings);
  plan.check(environment, networks);
  return plan;
}

ObservationEncoder make_encoder(const EnvironmentSpec& environment, const NetworkMaker& own,
                                const Settings& settings) {
  const bool sees = settings.network == Network::cnn || settings.network == Network::lstm;
  return {environment, own != nullptr, settings.normalize_observations,
          sees && is_image(environment)};
}

// `own`'s network if there is one, and otherwise the one that the settings describe.
std::shared_ptr<Module> make_network(const NetworkMaker& own, const Inputs& inputs, int outputs,
                                     double last_gain, const Settings& settings, Random random) {
  std::shared_ptr<Module> network =
      own ? own(inputs, outputs, random)
          : standard_network(settings, inputs, outputs, last_gain, random);
  require(network != nullptr, "the function that makes your network returned null");
  network->eval();
  return network;
}

double critic_rate(const Settings& settings) {
  return settings.critic_lr > 0 ? settings.critic_lr : settings.lr;
}

}  // namespace

Job::Job(const EnvironmentSpec& spec, const Settings& chosen, Networks own)
    : environment(spec),
      networks(std::move(own)),
      plan(checked_plan(chosen, spec, networks)),
      policy(make_policy(spec, settings, networks)),
      observations(spec.observation_size) {
  plan.check_memory(state_size(*policy.network), "the policy's network");
}

// Among choices, the bonus keeps an action in play until its rare rewards have been seen. A
// Gaussian's entropy has no upper limit, so as large a bonus would widen it without end.
double Job::entropy_bonus() const {
  const double suited = environment.actions.is_continuous ? 0.002 : 0.02;
  return (settings.entropy_bonus == automatic ? suited : settings.entropy_bonus) *
         (settings.anneal == Anneal::all ? annealing : 1);
}

Job::operator CriticParts() {
  ObservationEncoder encoder = make_encoder(environment, networks.critic, settings);
  const std::shared_ptr<Module> network =
      make_network(networks.critic, encoder.inputs(), 1, 1, settings,
                   stream_for(Purpose::critic_weights, settings.seed));
  plan.check_memory(state_size(*network), "the critic's network");
  encoder.study(*network);
  require_nothing_shared(policy, *network);
  const auto critic = critics.emplace_back(std::make_shared<Encoded>(std::move(encoder), network));
  critic_optimizers.push_back(plan.make_optimizer(network->parameters(), critic_rate(settings)));
  return {.network = critic,
          .optimizer = critic_optimizers.back(),
          .optimizer_name = settings.optimizer,
          .gamma = settings.gamma,
          .max_gradient_norm = max_gradient_norm(),
          .random = stream_for(Purpose::critic_order, settings.seed),
          .observation_size = environment.observation_size};
}

TwinCritics::Parts Job::action_critic(int which) {
  const Inputs inputs = policy.encoder.inputs().size + environment.actions.size;
  const Random random = stream_for(Purpose::critic_weights, settings.seed).stream(which);
  const auto make = [&] { return make_network(networks.critic, inputs, 1, 1, settings, random); };
  const std::shared_ptr<Module> network = action_critics.emplace_back(make());
  plan.check_memory(state_size(*network), "the critic's network");
  require_nothing_shared(policy, *network);
  critic_optimizers.push_back(plan.make_optimizer(network->parameters(), critic_rate(settings)));
  return {network, make(), critic_optimizers.back()};
}

void Job::anneal(double factor) {
  annealing = factor;
  for (const auto& optimizer : critic_optimizers) {
    optimizer->learning_rate = factor * critic_rate(settings);
  }
}

// A policy that was given keeps its units, or it would change with them.
void Job::follow_observations() {
  if (settings.from.empty()) policy.encoder.follow(observations);
  for (const auto& critic : critics) critic->encoder.follow(observations);
}

Policy make_policy(const EnvironmentSpec& environment, const Settings& settings,
                   const Networks& networks) {
  Plan plan(settings);
  const NetworkMaker& own = plan.policy_network ? plan.policy_network : networks.policy;
  ObservationEncoder encoder = make_encoder(environment, own, settings);
  std::unique_ptr<Distribution> distribution = plan.make_distribution(environment.actions);
  std::shared_ptr<Module> network =
      make_network(own, encoder.inputs(), distribution->size, 0.01, settings,
                   stream_for(Purpose::policy_weights, settings.seed));
  encoder.study(*network);
  Policy policy(environment, std::move(encoder), std::move(network), std::move(distribution));
  policy.distribution_settings = plan.distribution_settings;
  if (settings.network == Network::cnn || settings.network == Network::lstm) {
    for (const char* name : {"network", "hidden", "activation"}) {
      policy.distribution_settings[name] = plan[name].value;
    }
  }
  policy.remake = [=] { return make_policy(environment, settings, networks); };
  return policy;
}

}  // namespace tapewalk
