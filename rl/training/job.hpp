#pragma once

#include "base/verdict.hpp"
#include "rl/critic.hpp"
#include "rl/policy.hpp"
#include "rl/training/plan.hpp"
#include "rl/twin_critics.hpp"

namespace tapewalk {

// A run has a random stream for each purpose, so that a change to one leaves the others alone.
enum class Purpose {
  policy_weights,
  critic_weights,
  policy_order,
  critic_order,
  training,
  evaluation,
  warm_up,
  choosing_the_best,
  held_actions = 32,
};
inline Random stream_for(Purpose purpose, std::int64_t seed) {
  return Random(seed).stream(static_cast<int>(purpose));
}

// What the parts of a run are made from, and what they have in common while it goes on.
struct Job {
  // Throws if the settings conflict.
  Job(const EnvironmentSpec& spec, const Settings& chosen, Networks own = {});
  Job(const Job&) = delete;

  // For Optimizer::step.
  double max_gradient_norm() const {
    return settings.max_gradient_norm > 0 ? settings.max_gradient_norm : infinity;
  }

  double entropy_bonus() const;  // At present.

  // So that Critic(job) is the critic that the settings describe. The job then looks after it.
  operator CriticParts();

  // The same for critic 0 or 1 of a TwinCritics.
  TwinCritics::Parts action_critic(int which);

  void anneal(double factor);  // Of the critics' rates.

  // Gives the networks' inputs the present statistics.
  void follow_observations(bool also_the_policy = true);

  // Throws unless each network of your own passes `check`, on first observations as it gets them.
  void check_networks(const Environment& source, Verdict (*check)(Module&, const Tensor&));

  const EnvironmentSpec environment;
  const Networks networks;
  const Plan plan;
  const Settings& settings = plan.settings;
  Policy policy;
  ObservationStatistics observations;

  // At present.
  std::int64_t steps = 0;   // Taken in the environment.
  double progress = 0;      // The fraction of the budget that is used.
  double annealing = 1;     // The factor on every learning rate.
  double reward_scale = 1;  // The factor on rewards.

  // A critic's network, behind the encoder of its input.
  struct Encoded : Module {
    Encoded(ObservationEncoder input, std::shared_ptr<Module> layers)
        : encoder(std::move(input)), network(std::move(layers)) {}
    Var forward(Var rows) const override { return (*network)(encoder(rows)); }
    void visit(Visitor& visitor) override { network->visit(visitor); }

    ObservationEncoder encoder;
    std::shared_ptr<Module> network;
  };
  struct CriticEntry {
    std::shared_ptr<Module> network;
    std::shared_ptr<Optimizer> optimizer;
    std::shared_ptr<Encoded> encoded{};  // Null for a critic of actions, which has no encoder.
  };
  std::vector<CriticEntry> critics;

 private:
  CriticEntry& add_critic(const std::shared_ptr<Module>& network);
};

// The policy as it is before any training.
Policy make_policy(const EnvironmentSpec& environment, const Settings& settings,
                   const Networks& networks = {});

}  // namespace tapewalk
