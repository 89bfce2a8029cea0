#pragma once

#include "nn/shards.hpp"
#include "rl/batch.hpp"
#include "rl/distribution.hpp"
#include "rl/encoder.hpp"

namespace tapewalk {

enum class Acting { sample, most_likely };

// pi(action | observation):  observation -> encoder -> network -> distribution -> action
class Policy : public Module {
 public:
  // With logits for choices, and for numbers the means of a Gaussian.
  Policy(const EnvironmentSpec& environment, std::shared_ptr<Module> layers,
         Real first_log_std = 0);
  template <std::derived_from<Module> Layers>
  Policy(const EnvironmentSpec& environment, Layers layers, Real first_log_std = 0)
      : Policy(environment, std::make_shared<Layers>(std::move(layers)), first_log_std) {}
  Policy(const EnvironmentSpec& environment, ObservationEncoder input,
         std::shared_ptr<Module> layers, std::unique_ptr<Distribution> actions);

  // A copy has weights of its own.
  Policy(const Policy& other);
  Policy& operator=(const Policy& other);
  Policy(Policy&&) noexcept = default;
  Policy& operator=(Policy&&) = default;

  // Observations [rows, observation_size] -> logits or means [rows, n]
  Var forward(Var observations) const override;
  void visit(Visitor& visitor) override;

  // The same where actions are masked, with masks [rows, n] that are 0 for an illegal one.
  Var outputs(Var observations, Var masks) const;
  Var masked(Var outputs, Var masks) const;  // Only that last step.
  // The same for some rows of a batch, or for the present state of a simulation, masked or not.
  Var outputs(const Shard& shard, const Batch& batch) const;
  Var outputs(Tape& tape, const Simulation& simulation) const;

  // log pi(a_t | s_t) for each row of a batch, ready to be differentiated.
  Var log_prob(Tape& tape, const Batch& batch) const;

  // The log-probability of each action, and the entropy where it was taken.
  ActionScore score(Var outputs, Var actions) const {
    return distribution->score(outputs, actions);
  }
  ActionScore score(const Shard& shard, const Batch& batch) const {
    return score(outputs(shard, batch), shard.of(batch.actions));
  }

  // KL(the policy that acted || the one with these outputs), for each row of the shard.
  Var kl(const Shard& shard, const Batch& batch, Var outputs) const {
    return distribution->kl(shard.of(batch.outputs), batch.shared, outputs);
  }

  // One action, from one row of outputs.
  void act(std::span<const Real> outputs, Acting acting, Random& random,
           std::span<Real> action) const;

  // How many numbers it remembers from one step to the next: see nn/memory.hpp.
  int state_size() const { return state_size_; }

  ObservationEncoder encoder;
  std::shared_ptr<Module> network;
  std::unique_ptr<Distribution> distribution;
  Parameter* log_std = nullptr;  // The distribution's, if it has one.

  bool can_sample = true;          // Not if only its means are known.
  Choices distribution_settings;   // What shaped it besides an MLP's layers, to be saved with it.
  std::function<Policy()> remake;  // Makes an untrained twin, for copying.

 private:
  Var unmasked(Var observations) const;
  Var remembering(const Shard& shard, const Batch& batch) const;  // The same, by whole sequences.

  bool has_mask_;
  int state_size_;
};

// Throws if it has a Dropout or a batch norm. check_policy_network also tries layers of your own.
void require_one_mode(Module& network);

}  // namespace tapewalk
