#include "rl/training/value_learner.hpp"

#include <unistd.h>

namespace tapewalk {
namespace {

constexpr double max_buffer_bytes = 4e9;  // A checkpoint has to hold it.

// The memory is asked for at once, but is only used as it fills.
void make_room(ReplayBuffer& buffer, std::int64_t rows, const EnvironmentSpec& spec) {
  const double image = spec.is_byte_image ? 1.0 * spec.observation_size / spec.frames : 0;
  const double bytes = rows * (buffer.row_size() * sizeof(Real) + image);
  const auto refuse = [&](const std::string& reason) {
    fail("a replay buffer of {} steps would take {:.3g} GB, {}. Lower --buffer", rows, bytes / 1e9,
         reason);
  };
  if (bytes > max_buffer_bytes) refuse(fmt::format("and the limit is {}", max_buffer_bytes / 1e9));
  if (bytes > 0.5 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) {
    refuse("which is over half of this machine's memory");
  }
  try {
    buffer.numbers.reserve(rows * buffer.row_size());
  } catch (const std::bad_alloc&) {
    refuse("and there is not that much memory");
  }
}

Exploration& exploration_of(Policy& policy) {
  auto* exploration = dynamic_cast<Exploration*>(policy.distribution.get());
  require(exploration != nullptr,
          "an algorithm that learns values must say how it acts: its Options visit an "
          "EpsilonOptions, or call plan.act_with");
  return *exploration;
}

}  // namespace

void declare_value_learning(Plan& plan) {
  plan.leave_out({"log_std", "entropy_bonus", "normalize_advantages", "normalize_actions"});
  plan.settings.normalize_advantages = Normalize::no;
  plan.sampling = {.envs = 1, .rollout = 1, .steps_per_update = 500, .has_raw_rewards = true};
}

void EpsilonOptions::visit(Plan& plan) {
  plan.number("epsilon", epsilon, {0, 1}, "The chance of a random action, once it has fallen");
  plan.number("epsilon_steps", epsilon_steps, {0, 1e12},
              "Steps in which that chance falls from 1; 0 for a fifth of the budget");
  plan.needs("one choice as the action",
             [](const EnvironmentSpec& spec) { return spec.actions.counts.size() == 1; });
  plan.act_with({"epsilon"}, [chance = epsilon](const ActionSpace& space) {
    return std::make_unique<EpsilonGreedy>(space, chance);
  });
}

void ReplayOptions::visit(Plan& plan) {
  declare_value_learning(plan);
  plan.number("envs", envs, {1, 65536}, "Copies of the environment");
  plan.number("rollout", rollout, {1, 1e6}, "Steps of each copy in a batch");
  plan.number("gradient_steps", gradient_steps, {1, 1e6}, "Minibatches drawn after each batch");
  plan.number("minibatch", minibatch, {1, 1 << 22}, "Steps in a minibatch");
  plan.number("buffer", buffer, {1, 1e9}, "Steps that the replay buffer keeps");
  plan.number("learning_starts", learning_starts, {0, 1e12},
              "Steps with random actions, before the first gradient step");
  plan.number("hold", hold, {1, 1e6}, "Steps for which each of those random actions is held");
  plan.sampling.envs = envs;
  plan.sampling.rollout = rollout;
  plan.forbid(plan.settings.steps > 0 && learning_starts >= plan.settings.steps,
              fmt::format("nothing would be learned in {} steps, since --learning-starts is {}",
                          plan.settings.steps, learning_starts));
}

ValueLearner::ValueLearner(Job& run)
    : Learner(run),
      exploration(exploration_of(run.policy)),
      predicted_(run.plan.sampling.envs),
      observed_(predicted_.size()),
      lengths_(predicted_.size()) {}

// A policy that was given has no need to start at random.
double ValueLearner::epsilon_now(const EpsilonOptions& options) const {
  const double fallen =
      options.epsilon_steps > 0 ? 1.0 * job.steps / options.epsilon_steps : 5 * job.progress;
  return settings.from.empty() ? std::lerp(1.0, options.epsilon, std::min(fallen, 1.0))
                               : options.epsilon;
}

double ValueLearner::predicted_q(const Batch& batch, int row) {
  return batch.outputs.row(row)[static_cast<int>(batch.actions[row])];
}

void ValueLearner::compare_with_returns(const Batch& batch, Metrics& metrics) {
  const int steps_each = batch.size() / static_cast<int>(predicted_.size());
  for (int row = 0; row < batch.size(); ++row) {
    const int copy = row / steps_each;
    if (lengths_[copy]++ == 0) predicted_[copy] = predicted_q(batch, row) / job.reward_scale;
    observed_[copy] += std::pow(settings.gamma, lengths_[copy] - 1) * batch.rewards[row];
    if (batch.endings[row] == Ending::none || batch.endings[row] == Ending::paused) continue;
    metrics.add("predicted_q", predicted_[copy]);
    metrics.add("observed_return", observed_[copy]);
    observed_[copy] = lengths_[copy] = 0;
  }
}

void ValueLearner::visit(Archive& state) {
  state("values.predicted", std::span(predicted_));
  state("values.observed", std::span(observed_));
  state("values.lengths", std::span(lengths_));
  state("values.epsilon", exploration.epsilon);
}

ReplayLearner::ReplayLearner(Job& run, const ReplayOptions& options)
    : ValueLearner(run), buffer(run.environment, options.buffer), replay_(options) {
  const std::int64_t budget = settings.steps + std::int64_t{options.envs} * options.rollout;
  make_room(buffer, settings.steps > 0 ? std::min(options.buffer, budget) : options.buffer,
            run.environment);
  if (settings.from.empty()) explore();
}

void ReplayLearner::update(Batch& batch, Metrics& metrics) {
  buffer.add(batch);
  compare_with_returns(batch, metrics);
  gradient_steps = buffer.added > replay_.learning_starts ? replay_.gradient_steps : 0;
  for (int step = 0; step < *gradient_steps; ++step) {
    buffer.sample(replay_.minibatch, random, drawn_);
    for (Real& reward : drawn_.rewards) reward *= job.reward_scale;
    ++minibatches_drawn;
    learn(drawn_, metrics);
  }
  explore();
}

// Sets how the next batch is played. A policy that was given plays its own warm-up.
void ReplayLearner::explore() {
  const bool is_at_random =
      buffer.added < std::max<std::int64_t>(replay_.learning_starts, 1) && settings.from.empty();
  exploration.epsilon = is_at_random ? 1 : epsilon();
  exploration.held.reset();
  if (!is_at_random || replay_.hold == 1) return;
  const std::int64_t turn = buffer.added / replay_.envs / replay_.hold;
  exploration.held = stream_for(Purpose::held_actions, settings.seed).stream(turn);
}

void ReplayLearner::visit(Archive& state) {
  state("replay.added", buffer.added);
  buffer.numbers.resize(std::int64_t{buffer.size()} * buffer.row_size());
  state.in_place("replay.steps", {buffer.size(), buffer.row_size()}, buffer.numbers);
  buffer.images.resize(std::int64_t{buffer.size()} * buffer.images_per_row());
  state.images("replay.images", buffer.images);
  state("replay.minibatches", minibatches_drawn);
  if (state.is_reading()) explore();
  ValueLearner::visit(state);
}

}  // namespace tapewalk
