#pragma once

#include <memory>
#include <optional>

#include "envs/environment.hpp"
#include "nn/module.hpp"
#include "rl/normalizers.hpp"

namespace tapewalk {

enum class Acting { sample, most_likely };

// pi(action | observation). A network gives the logits of a Categorical for choices, or the means
// of a Gaussian for numbers. The Gaussian's log_std is learned too, and is the same in every state.
class Policy : public Module {
 public:
  Policy(const EnvironmentSpec& environment, std::shared_ptr<Module> layers,
         Real first_log_std = 0);

  // Observations [rows, observation_size] -> logits or means [rows, n]
  Var forward(Var observations) const override;
  void visit(Visitor& visitor) override;

  struct Score {
    Var log_prob, entropy;  // Each [rows].
  };
  Score score(Var outputs, Var actions) const;

  // One action, from one row of outputs.
  void act(std::span<const Real> outputs, Acting acting, Random& random,
           std::span<Real> action) const;

  // Lets the network and log_std work as if the actions' range were -1 to 1. Call it before
  // training.
  void stretch_to(const ActionSpace& space);

  // An observation passes through these in turn.
  std::optional<Standardize> standardize;
  std::shared_ptr<Module> network;
  std::optional<Standardize> stretch;

  std::optional<Parameter> log_std;  // Only for continuous actions.

 private:
  void most_likely(std::span<const Real> outputs, std::span<Real> action) const;

  int output_size_;
};

}  // namespace tapewalk
