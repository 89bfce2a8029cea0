#include "envs/simulation.hpp"

#include <cmath>

#include "base/error.hpp"

namespace tapewalk {
namespace {

void require_valid(std::span<const Real> action, const EnvironmentSpec& spec) {
  const ActionSpace& space = spec.actions;
  require(std::ssize(action) == space.numbers(), "{} takes an action of {} numbers, not {}",
          spec.name, space.numbers(), action.size());
  for (const Real value : action) {
    const bool valid = space.is_continuous
                           ? std::isfinite(value)
                           : value >= 0 && value < space.size && static_cast<int>(value) == value;
    require(valid, "{} has no action {}", spec.name, value);
  }
}

}  // namespace

Simulation::Simulation(const Environment& environment, Random stream)
    : state(environment.spec().state_size),
      random(stream),
      environment_(&environment),
      clipped_(environment.spec().actions.numbers()) {
  reset();
}

void Simulation::reset() {
  std::ranges::fill(state, 0);
  environment_->reset(state, random);
  length = 0;
  total_reward = 0;
  is_over_ = false;
}

Step Simulation::step(std::span<const Real> action) {
  const EnvironmentSpec& spec = environment_->spec();
  require(!is_over_, "{}: the episode is over. Call reset() before the next step", spec.name);
  require_valid(action, spec);
  if (spec.actions.is_continuous) {
    for (std::size_t i = 0; i < action.size(); ++i) {
      clipped_[i] = std::clamp<Real>(action[i], spec.actions.low, spec.actions.high);
    }
    action = clipped_;
  }

  const auto [reward, terminated] = environment_->step(state, {action}, random);
  require(std::isfinite(reward), "{} gave a reward of {}", spec.name, reward);
  total_reward += reward;
  ++length;
  is_over_ = terminated || length >= spec.time_limit;
  return {reward, terminated ? Ending::terminated : is_over_ ? Ending::truncated : Ending::none};
}

void Simulation::observe(std::span<Real> observation) const {
  const EnvironmentSpec& spec = environment_->spec();
  require(std::ssize(observation) == spec.observation_size, "{} has observations of {} numbers",
          spec.name, spec.observation_size);
  environment_->observe(state, observation);
}

std::vector<Real> Simulation::observation() const {
  std::vector<Real> result(environment_->spec().observation_size);
  observe(result);
  return result;
}

std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random) {
  std::vector<Simulation> simulations;
  simulations.reserve(count);
  for (int i = 0; i < count; ++i) simulations.emplace_back(environment, random.stream(i));
  return simulations;
}

}  // namespace tapewalk
