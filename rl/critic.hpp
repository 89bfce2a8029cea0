#pragma once

#include <memory>

#include "rl/batch.hpp"
#include "rl/learner.hpp"

namespace tapewalk {

// V(s): a network that learns to predict the return from an observation.
class Critic {
 public:
  // The network has one output. If there is a `standardize`, observations pass through it first.
  Critic(std::shared_ptr<Module> layers, const Module* standardize, double max_gradient_norm,
         Random stream);

  // Sets batch.baselines to V(s). They are plain numbers, so the policy's loss cannot reach V.
  void predict(Batch& batch);

  // After predict(), sets batch.next_values to V(s'), except where the episode terminated.
  void predict_next(Batch& batch);

  // One gradient step on the mean squared error to batch.returns; returns that error.
  double fit(const Batch& batch, Rows rows);

  std::shared_ptr<Module> network;
  Learner learner;

 private:
  Var value(Var observations) const;
  void compute_values(const Tensor& observations, Rows rows, Tensor& values);

  const Module* standardize_;
  std::vector<int> cut_rows_;
};

}  // namespace tapewalk
