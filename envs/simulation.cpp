#include "envs/simulation.hpp"

#include <cmath>

namespace tapewalk {
namespace {

bool is_index(Real value, int count) {
  return value >= 0 && value < count && static_cast<int>(value) == value;
}

}  // namespace

Simulation::Simulation(const Environment& environment, Random stream)
    : state(environment.spec().state_size),
      random(stream),
      environment_(&environment),
      action_(environment.spec().actions.numbers()),
      legal_(environment.spec().actions.has_mask ? environment.spec().actions.size : 0) {
  reset();
}

void Simulation::blame(const std::string& problem) const {
  throw EnvironmentFault(
      fmt::format("{}, at step {} of an episode: {}", environment_->spec().name, length, problem));
}

// Calls the environment, whose exceptions may be of any type.
template <class Call>
auto Simulation::blaming(const Call& call) const {
  try {
    return call();
  } catch (const std::exception& error) {
    blame(error.what());
  }
}

void Simulation::reset(Random& start) {
  length = 0;
  total_reward = 0;
  is_over_ = false;
  std::ranges::fill(state, 0);
  blaming([&] { environment_->reset(state, start); });
}

void Simulation::act(std::span<const Real> action) {
  const EnvironmentSpec& spec = environment_->spec();
  const ActionSpace& space = spec.actions;
  require(!is_over_, "{}: the episode is over. Call reset() before the next step", spec.name);
  require(action.size() == action_.size(), "{} takes an action of {} numbers, not {}", spec.name,
          action_.size(), action.size());
  for (std::size_t i = 0; i < action.size(); ++i) {
    const Real value = action[i];
    require(space.is_continuous ? std::isfinite(value) : is_index(value, space.counts[i]),
            "{} has no action {}", spec.name, value);
    action_[i] = space.is_continuous ? std::clamp<Real>(value, space.low[i], space.high[i]) : value;
  }
}

Step Simulation::outcome() {
  ++length;
  const Outcome result = blaming([&] { return environment_->step(state, {action_}, random); });
  if (!std::isfinite(static_cast<Real>(result.reward))) {
    blame(fmt::format("it gave a reward of {}", result.reward));
  }
  total_reward += result.reward;
  is_over_ = result.terminated || length >= environment_->spec().time_limit;
  if (result.terminated) return {result.reward, Ending::terminated};
  return {result.reward, is_over_ ? Ending::truncated : Ending::none};
}

void Simulation::observe(std::span<Real> observation) const {
  const EnvironmentSpec& spec = environment_->spec();
  require(std::ssize(observation) == spec.observation_size, "{} has observations of {} numbers",
          spec.name, spec.observation_size);
  blaming([&] { environment_->observe(state, observation); });
  for (std::size_t i = 0; i < observation.size(); ++i) {
    if (!std::isfinite(observation[i])) {
      blame(fmt::format("observation[{}] is {}", i, observation[i]));
    }
  }
  if (spec.cells > 0 && !is_index(observation[0], spec.cells)) {
    blame(fmt::format("observation[0] is {}, which is none of its {} cells", observation[0],
                      spec.cells));
  }
}

std::vector<Real> Simulation::observation() const {
  std::vector<Real> result(environment_->spec().observation_size);
  observe(result);
  return result;
}

std::span<const bool> Simulation::legal() const {
  if (legal_.size() == 0) return {};
  legal_ = true;
  const std::span<bool> legal(&legal_[0], legal_.size());
  if (is_over_) return legal;
  blaming([&] { environment_->mask(state, legal); });
  const bool* first = legal.data();
  for (const int count : environment_->spec().actions.counts) {
    if (std::count(first, first + count, true) == 0) blame("mask() leaves no legal action");
    first += count;
  }
  return legal;
}

void Simulation::measure(std::span<double> metrics) const {
  std::ranges::fill(metrics, 0);
  blaming([&] { environment_->measure(state, metrics); });
}

std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random, int first) {
  std::vector<Simulation> simulations;
  simulations.reserve(count);
  for (int i = 0; i < count; ++i) simulations.emplace_back(environment, random.stream(first + i));
  return simulations;
}

}  // namespace tapewalk
