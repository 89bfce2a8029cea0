#pragma once

#include "rl/collector.hpp"
#include "rl/evaluate.hpp"
#include "rl/learner.hpp"

namespace tapewalk {

// A run cannot go on: its numbers have stopped being finite, or its environment is at fault.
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
  // One that a checkpoint is about to fill has no need of the file that `settings.from` names,
  // and its networks have been checked.
  enum class Start { afresh, from_a_checkpoint };

  Trainer(const Environment& environment, const Settings& settings, const Networks& networks = {},
          Start start = Start::afresh);
  Trainer(const Environment&&, const Settings&, const Networks& = {}, Start = {}) = delete;

  // Collects a batch and learns from it. Throws a Divergence that says where it happened.
  const Metrics& update();

  // The same with a batch from elsewhere, which the present policy must have played.
  const Metrics& update(const Batch& batch);

  double progress() const;  // The fraction of the budget that is used.
  bool is_done() const { return progress() >= 1; }

  // Fresh episodes with the most likely action; settings().eval_episodes of them.
  Evaluation evaluate() const;

  // Names all that the run needs to go on exactly as if it had never stopped.
  void visit(Archive& state);

  const Settings& settings() const { return job_.settings; }
  const Environment& environment() const { return environment_; }  // With the settings' options.
  Policy& policy() { return job_.policy; }
  Job& job() { return job_; }
  const Batch& batch() const { return batch_; }  // The latest, with all its update's episodes.
  double learning_rate() const { return learner_->optimizer->learning_rate; }

  std::int64_t steps() const { return collector_.steps_taken; }
  std::int64_t episodes() const { return episodes_; }
  int episodes_lost() const { return episodes_lost_; }  // Those that a resume could not replay.
  std::int64_t updates() const { return updates_; }
  std::int64_t gradient_steps() const { return gradient_steps_; }

 private:
  void start_from(const std::string& path);
  void warm_up();
  void begin_update();
  const Metrics& end_update();
  void anneal();
  void collect();
  void learn();
  void rescale_rewards();
  void observe(const Batch& batch);
  std::int64_t optimizer_steps() const;

  const Environment& environment_;
  Job job_;
  std::unique_ptr<Learner> learner_;
  Collector collector_;
  RewardScaler reward_scaler_;
  Batch batch_;
  std::vector<Episode> finished_;  // In the present update.
  Metrics metrics_;
  std::int64_t episodes_ = 0, updates_ = 0, gradient_steps_ = 0;
  int episodes_lost_ = 0;
};

}  // namespace tapewalk
