#pragma once

#include "envs/spaces.hpp"
#include "nn/module.hpp"

namespace tapewalk {

struct ActionScore {
  Var log_prob, entropy;  // Each [rows].
};

// The family that a policy draws its actions from. The network's outputs for an observation pick
// one member: the logits of a choice, say. Actions are [rows] for one choice, and otherwise
// [rows, numbers]. Parameters of its own, named in visit(), are learned and saved with the network.
class Distribution : public Module {
 public:
  explicit Distribution(int outputs) : size(outputs) {}

  // A last step from the network's outputs to the ones that the functions below get.
  Var forward(Var outputs) const override { return outputs; }

  virtual ActionScore score(Var outputs, Var actions) const = 0;

  // One action, from one row of outputs.
  virtual void sample(std::span<const Real> outputs, Random& random,
                      std::span<Real> action) const = 0;
  virtual void most_likely(std::span<const Real> outputs, std::span<Real> action) const = 0;

  // KL(old || new) for each row, which TRPO needs. `old_shared` is what shared() was then.
  virtual Var kl(Var /*old_outputs*/, const Tensor& /*old_shared*/, Var /*outputs*/) const {
    fail("this algorithm needs a distribution of actions that overrides kl()");
  }

  // If it has a parameter that is the same in every state, its value.
  virtual const Tensor* shared() const { return nullptr; }

  const int size;  // How many outputs the network must give for an observation.
};

}  // namespace tapewalk
