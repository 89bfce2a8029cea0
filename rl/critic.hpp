#pragma once

#include "nn/adam.hpp"
#include "rl/critic_memory.hpp"
#include "rl/returns.hpp"

namespace tapewalk {

struct CriticParts {
  std::shared_ptr<Module> network;       // Observations [rows, observation_size] -> [rows, 1]
  std::shared_ptr<Optimizer> optimizer;  // Of the network's parameters,
  std::string optimizer_name = "adam";   // and the name that its state goes by.
  double gamma = 1;
  double max_gradient_norm = infinity;
  Random random{};           // For the order of the minibatches.
  int observation_size = 1;  // If it is told, large images are taken a few at a time.
};

// Throws if a weight is in both, also through tie(): two threads would step it at once.
void require_nothing_shared(Module& other, Module& critic, const char* role = "policy");

// V(s): a network that learns to predict the return from an observation. It shares nothing with
// the policy, so the two can learn at the same time.
class alignas(cache_line) Critic : public CriticParts {
 public:
  explicit Critic(CriticParts parts);

  // With Adam:  Critic critic(mlp({4, 32, 1}, Activation::tanh, random), 0.01, gamma);
  template <std::derived_from<Module> Layers>
  Critic(Layers layers, double rate, double discount)
      : Critic(with_adam(std::make_shared<Layers>(std::move(layers)), rate, discount)) {}

  // V(s) for each row of observations.
  Tensor values_of(const Tensor& observations);

  // Sets batch.baselines to V(s). They are plain numbers, so the policy's loss cannot reach V.
  void predict(Batch& batch);

  // Sets batch.advantages by GAE, and batch.returns to the targets for fit(). Logs how much of
  // their variance it explained.
  void estimate_advantages(Batch& batch, double lambda, Metrics& metrics);

  // Lowers the mean squared error to batch.returns, and logs it. By default, in one step.
  void fit(const Batch& batch, Metrics& metrics, int epochs = 1, int minibatch = Shape::max_size) {
    fit(batch, batch.returns, metrics, epochs, minibatch);
  }
  void fit(const Batch& batch, const Tensor& targets, Metrics& metrics, int epochs,
           int minibatch = Shape::max_size);

  // As require_nothing_shared, but it looks only once.
  void require_apart_from(Module& policy) {
    if (apart_from_ != &policy) require_nothing_shared(policy, *network);
    apart_from_ = &policy;
  }

  // Calls state(name, part) for each part that learning changes.
  template <class State>
  void visit(State& state) {
    state("critic", *network);
    state(optimizer_name + ".critic", *optimizer);
    state("critic.order", random);
    if (memory_.size > 0) state.resizable("memory.critic", memory_.after);
  }

 private:
  static CriticParts with_adam(const std::shared_ptr<Module>& layers, double rate, double discount);
  Var value(Var observations) const;
  void predict_next(Batch& batch);

  const Module* apart_from_ = nullptr;
  CriticMemory memory_;
  Tape tape_;
  Shards shards_;
  BatchOrder minibatches_;
  std::vector<int> cut_rows_;
};

}  // namespace tapewalk
