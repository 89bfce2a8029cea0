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
  return {environment, own != nullptr, settings.normalize_observations, sees};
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

Job::CriticEntry& Job::add_critic(const std::shared_ptr<Module>& network) {
  plan.check_memory(state_size(*network), "the critic's network");
  require_nothing_shared(policy, *network);
  critics.push_back({network, plan.make_optimizer(network->parameters(), critic_rate(settings))});
  return critics.back();
}

Job::operator CriticParts() {
  ObservationEncoder encoder = make_encoder(environment, networks.critic, settings);
  CriticEntry& critic =
      add_critic(make_network(networks.critic, encoder.inputs(), 1, 1, settings,
                              stream_for(Purpose::critic_weights, settings.seed)));
  encoder.study(*critic.network);
  critic.encoded = std::make_shared<Encoded>(std::move(encoder), critic.network);
  return {.network = critic.encoded,
          .optimizer = critic.optimizer,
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
  const CriticEntry& critic = add_critic(make());
  return {critic.network, make(), critic.optimizer};
}

void Job::anneal(double factor) {
  annealing = factor;
  for (CriticEntry& critic : critics) {
    critic.optimizer->learning_rate = factor * critic_rate(settings);
  }
}

// A policy that was given keeps its units, or it would change with them.
void Job::follow_observations(bool also_the_policy) {
  if (also_the_policy && settings.from.empty()) policy.encoder.follow(observations);
  for (const CriticEntry& critic : critics) {
    if (critic.encoded) critic.encoded->encoder.follow(observations);
  }
}

void Job::check_networks(const Environment& source, Verdict (*check)(Module&, const Tensor&)) {
  if (!networks.any()) return;
  constexpr int rows = 4;
  Tensor first = Tensor::zeros({rows, environment.observation_size});
  const std::vector<Simulation> simulations = make_simulations(source, rows, Random(0));
  for (int i = 0; i < rows; ++i) simulations[i].observe(first.row(i));

  const auto require_passes = [&](const char* role, Module& network, Var input) {
    const Verdict verdict = check(network, input.tensor());
    require(bool(verdict), "the {}'s network: {}", role, verdict.problem);
  };
  Tape tape;
  const Var seen = tape.constant(first), inputs = policy.encoder(seen);
  if (networks.policy) require_passes("policy", *policy.network, inputs);
  if (!networks.critic) return;
  const Var actions = tape.constant(Tensor::full({rows, environment.actions.size}, 0.5));
  for (const auto& [network, optimizer, encoded] : critics) {
    require_passes(
        "critic", *network,
        encoded ? encoded->encoder(seen) : concat({reshape(inputs, {rows, -1}), actions}, 1));
  }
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
    Choices& stored = policy.distribution_settings;
    for (const char* name : {"network", "hidden"}) stored[name] = plan[name].value;
    if (settings.has_dense_layer()) stored["activation"] = plan["activation"].value;
  }
  policy.remake = [=] { return make_policy(environment, settings, networks); };
  return policy;
}

}  // namespace tapewalk
