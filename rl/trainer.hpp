#pragma once

#include "rl/algorithms.hpp"
#include "rl/collector.hpp"
#include "rl/evaluate.hpp"

namespace tapewalk {

// A run cannot go on: most often, its numbers have stopped being finite.
struct Divergence : Failure {
  using Failure::Failure;
};

// A training run in memory: collect a batch, learn from it, and again until the budget is used.
//
//   Trainer trainer(environment, default_settings("CartPole-v1", Algorithm::ppo));
//   while (!trainer.is_done()) trainer.update();
//
// It prints and writes nothing. The environment must outlive it.
class Trainer {
 public:
  Trainer(const Environment& environment, const Settings& settings, const Networks& networks = {});
  Trainer(const Environment&&, const Settings&, const Networks& = {}) = delete;

  // Throws a Divergence that says where it happened.
  Update update();

  double progress() const;  // The share of the budget that is used.
  bool is_done() const { return progress() >= 1; }

  // Fresh episodes with the most likely action; settings().eval_episodes of them.
  Evaluation evaluate() const;

  const Settings& settings() const { return settings_; }
  const Environment& environment() const { return environment_; }
  Policy& policy() { return agent_.policy; }
  const Batch& batch() const { return batch_; }  // The latest.
  double learning_rate() const { return agent_.actor.adam.learning_rate; }

  std::int64_t steps() const { return collector_.steps_taken; }
  std::int64_t episodes() const { return episodes_; }
  std::int64_t updates() const { return updates_; }
  std::int64_t gradient_steps() const { return gradient_steps_; }

 private:
  friend class Checkpoint;
  void anneal();
  void collect();
  Update learn();

  const Environment& environment_;
  Settings settings_;
  Agent agent_;
  Collector collector_;
  Batch batch_;
  RunningMoments observation_moments_;
  RewardScaler reward_scaler_;
  std::int64_t episodes_ = 0, updates_ = 0, gradient_steps_ = 0;
};

}  // namespace tapewalk
