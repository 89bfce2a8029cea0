#include "rl/training/trainer.hpp"

#include "nn/check.hpp"
#include "nn/schedules.hpp"
#include "rl/training/storage/policy_file.hpp"
#include "rl/training/storage/scalings.hpp"

namespace tapewalk {
namespace {

int copies_of(const Job& job) {
  const Sampling& sampling = job.plan.sampling;
  return sampling.rollout > 0 ? sampling.envs : copies_for(sampling.quota, job.environment);
}

// Weights start below 1 in size, and e^30 squared is past what a float holds.
bool has_large_weights(const Job& job, Optimizer& of_policy) {
  std::vector<Optimizer*> all{&of_policy};
  for (const auto& critic : job.critics) all.push_back(critic.optimizer.get());
  for (Optimizer* optimizer : all) {
    for (const Optimizer::Slot& slot : optimizer->slots()) {
      const auto is_moderate = [](Real weight) { return std::abs(weight) < 30; };
      if (!std::ranges::all_of(slot.parameter->value(), is_moderate)) return true;
    }
  }
  return false;
}

}  // namespace

Trainer::Trainer(const Environment& environment, const Settings& settings, const Networks& networks,
                 Start start)
    : environment_(environment.with_options(settings.env_options).with_frames(settings.frames)),
      job_(environment_.spec(), settings, networks),
      learner_(job_.plan.make_learner(job_)),
      collector_(environment_, copies_of(job_), stream_for(Purpose::training, settings.seed)),
      reward_scaler_(std::max(job_.plan.sampling.envs, 1)),
      metrics_({"policy_loss", "entropy", "gradient_norm", "learning_rate", "value_loss",
                "explained_variance", "kl", "clip_fraction"}) {
  if (start == Start::from_a_checkpoint) return;
  job_.check_networks(environment_, check_policy_network);
  if (!settings.from.empty()) start_from(settings.from);
}

// The observations' units come from what both an untrained policy and this one see, as they would
// in a run that had learned it. From then on they stay, or the policy would change with them.
void Trainer::start_from(const std::string& path) {
  Policy source = load_policy_for(environment_, path, settings(), job_.networks);
  const auto adopt = [&] { with_context(path, [&] { adopt_weights(job_.policy, source); }); };
  if (job_.policy.encoder.standardize) {
    warm_up();
    adopt();
    warm_up();
    job_.policy.encoder.follow(job_.observations);
  }
  adopt();
}

const Metrics& Trainer::update() {
  const auto failure = [&](const std::exception& error, const char* hint) {
    return Divergence(fmt::format("training failed in update {}, after {} steps: {}{}",
                                  updates_ + 1, steps(), error.what(), hint));
  };
  try {
    if (job_.policy.encoder.standardize && job_.observations.moments.count == 0) warm_up();
    begin_update();
    const int period = std::max(job_.plan.sampling.steps_per_update, 1);
    const std::int64_t end = (steps() / period + 1) * period;
    do {
      anneal();
      collect();
      learn();
    } while (steps() < end && !is_done());
    return end_update();
  } catch (const EnvironmentFault& error) {
    throw failure(error, "");
  } catch (const Error& error) {
    const bool has_grown = gradient_steps_ > 0 && has_large_weights(job_, *learner_->optimizer);
    throw failure(error, has_grown ? "\nIf its weights grew too large, lower --lr." : "");
  }
}

const Metrics& Trainer::update(const Batch& batch) {
  begin_update();
  anneal();
  batch_ = batch;
  collector_.steps_taken += batch.size();
  learn();
  return end_update();
}

void Trainer::begin_update() {
  metrics_.clear();
  finished_.clear();
}

const Metrics& Trainer::end_update() {
  batch_.finished.swap(finished_);
  metrics_.add("learning_rate", learning_rate());
  ++updates_;
  return metrics_;
}

// Finds the observations' units before anything is learned. One gradient in raw units of a million
// would fill Adam's second moments, and stall it for thousands of steps.
void Trainer::warm_up() {
  const int steps =
      static_cast<int>(std::min<std::int64_t>(500, max_batch_rows(job_.environment) / 2));
  Collector(environment_, 2, stream_for(Purpose::warm_up, settings().seed))
      .collect_rollout(job_.policy, steps, batch_);
  observe(batch_);
}

void Trainer::anneal() {
  job_.anneal(settings().anneal == Anneal::no ? 1 : linear_decay(progress(), 1));
  learner_->optimizer->learning_rate = job_.annealing * settings().lr;
  learner_->entropy_bonus = job_.entropy_bonus();
}

void Trainer::collect() {
  const Sampling& sampling = job_.plan.sampling;
  if (sampling.rollout > 0) {
    return collector_.collect_rollout(job_.policy, sampling.rollout, batch_);
  }
  Quota quota = sampling.quota;
  if (const std::int64_t left = settings().episodes - episodes_; left > 0) {
    quota.at_most = (left + quota.group - 1) / quota.group * quota.group;
  }
  collector_.collect_episodes(job_.policy, quota, batch_);
}

void Trainer::learn() {
  if (settings().normalize_rewards) rescale_rewards();
  const std::int64_t steps_before = optimizer_steps();
  job_.steps = steps();
  job_.progress = progress();
  learner_->update(batch_, metrics_);
  observe(batch_);  // Only now, so that a batch is learned from as it was seen.

  episodes_ += std::ssize(batch_.finished);
  std::ranges::move(batch_.finished, std::back_inserter(finished_));
  gradient_steps_ +=
      learner_->gradient_steps.value_or(std::max<int>(optimizer_steps() - steps_before, 1));
}

// A first rare, large reward shrinks all later gradients. Beside the earlier ones that the
// optimizer remembers, they would count for nothing, and the policy would go on as if it had not
// seen it.
void Trainer::rescale_rewards() {
  const double before = reward_scaler_.scale();
  if (job_.plan.sampling.has_raw_rewards) {
    reward_scaler_.observe(batch_, settings().gamma);
  } else {
    reward_scaler_.rescale(batch_, settings().gamma);
  }
  job_.reward_scale = reward_scaler_.scale();
  if (settings().normalize_advantages == Normalize::running &&
      reward_scaler_.scale() < before / 4) {
    learner_->optimizer->restart();
  }
}

// A change in the statistics changes what the policy does. So they must settle sooner than the
// learning rate, which has to make up for that.
void Trainer::observe(const Batch& batch) {
  if (!job_.policy.encoder.standardize) return;
  const double weight = settings().anneal == Anneal::all ? std::pow(job_.annealing, 4) : 1;
  if (!job_.environment.is_byte_image) job_.observations.add(batch.observations, weight);
  for (int first = 0; job_.environment.is_byte_image && first < batch.size(); first += 256) {
    Tape& tape = learner_->tape;
    tape.reset();
    const Rows rows{first, std::min(256, batch.size() - first)};
    job_.observations.add(batch.observations.on(tape, rows).values(), weight);
  }
  job_.follow_observations();
}

std::int64_t Trainer::optimizer_steps() const {
  return std::ranges::max_element(learner_->optimizer->slots(), {}, &Optimizer::Slot::steps)->steps;
}

double Trainer::progress() const {
  if (settings().steps > 0) return 1.0 * steps() / settings().steps;
  if (settings().episodes > 0) return 1.0 * episodes_ / settings().episodes;
  return 1.0 * updates_ / settings().updates;
}

Evaluation Trainer::evaluate() const {
  require(settings().eval_episodes > 0, "the settings ask for no evaluation episodes");
  try {
    return tapewalk::evaluate(environment_, job_.policy, settings().eval_episodes,
                              stream_for(Purpose::evaluation, settings().seed));
  } catch (const Error& error) {
    throw Divergence(
        fmt::format("the evaluation after {} steps failed: {}", steps(), error.what()));
  }
}

}  // namespace tapewalk
