#include "rl/trainer.hpp"

#include "nn/schedules.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

const Settings& validated(const Settings& settings, const Environment& environment) {
  validate(settings, environment.spec());
  return settings;
}

int copies(const Settings& settings) {
  return settings.algo == Algorithm::reinforce ? 1 : settings.envs;
}

}  // namespace

Trainer::Trainer(const Environment& environment, const Settings& settings, const Networks& networks)
    : environment_(environment),
      settings_(validated(settings, environment)),
      agent_(environment.spec(), settings, networks),
      collector_(environment, copies(settings), stream_for(Purpose::training, settings.seed)),
      observation_moments_(environment.spec().observation_size),
      reward_scaler_(copies(settings)) {
  settings_.env = environment.spec().name;
  require(networks.any() || settings.network != Network::own,
          "the settings ask for networks of your own, but none were given");
  if (networks.any()) settings_.network = Network::own;
}

Update Trainer::update() {
  try {
    if (settings_.anneal) anneal();
    collect();
    if (settings_.normalize_rewards) reward_scaler_.rescale(batch_, settings_.gamma);
    const Update result = learn();

    // Only between batches, so that a batch is learned from as it was seen.
    if (settings_.normalize_observations) {
      observation_moments_.add(batch_.observations);
      agent_.policy.standardize->follow(observation_moments_);
    }
    episodes_ += std::ssize(batch_.finished);
    gradient_steps_ += result.gradient_steps;
    ++updates_;
    return result;
  } catch (const Error& error) {
    throw Divergence(fmt::format("training failed in update {}, after {} steps: {}", updates_ + 1,
                                 steps(), error.what()));
  }
}

void Trainer::anneal() {
  const double factor = linear_decay(progress(), 1);
  agent_.actor.adam.learning_rate = factor * settings_.lr;
  if (agent_.critic) agent_.critic->learner.adam.learning_rate = factor * settings_.critic_rate();
}

void Trainer::collect() {
  if (settings_.algo != Algorithm::reinforce) {
    return collector_.collect_rollout(agent_.policy, settings_.rollout, batch_);
  }
  const int least = settings_.baseline == Baseline::leave_one_out ? 2 : 1;
  const std::int64_t left =
      settings_.episodes > episodes_ ? settings_.episodes - episodes_ : Shape::max_size;
  collector_.collect_episodes(agent_.policy,
                              {.episodes = std::max(settings_.batch_episodes, least),
                               .steps = settings_.batch_steps,
                               .at_most = left},
                              batch_);
}

Update Trainer::learn() {
  if (settings_.algo == Algorithm::reinforce) return reinforce(agent_, batch_, settings_);
  if (settings_.algo == Algorithm::a2c) return a2c(agent_, batch_, settings_);
  return ppo(agent_, batch_, settings_);
}

double Trainer::progress() const {
  return settings_.steps > 0 ? static_cast<double>(steps()) / settings_.steps
                             : static_cast<double>(episodes_) / settings_.episodes;
}

Evaluation Trainer::evaluate() const {
  require(settings_.eval_episodes > 0, "the settings ask for no evaluation episodes");
  try {
    return tapewalk::evaluate(environment_, agent_.policy, settings_.eval_episodes,
                              stream_for(Purpose::evaluation, settings_.seed));
  } catch (const Error& error) {
    throw Divergence(
        fmt::format("the evaluation after {} steps failed: {}", steps(), error.what()));
  }
}

}  // namespace tapewalk
