#include "envs/simulation.hpp"

#include <cmath>

namespace tapewalk {
namespace {

bool is_index(Real value, int count) {
  return value >= 0 && value < count && static_cast<int>(value) == value;
}

Step as_step(Outcome outcome) {
  return {outcome.reward, outcome.terminated ? Ending::terminated : Ending::none};
}

// Calls the environment, whose exceptions may be of any type. where() says when it was.
template <class Call, class Where>
auto blaming(const Call& call, const Where& where) {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw EnvironmentFault(fmt::format("{}: {}", where(), error.what()));
  }
}

// As many null pointers, if the environment is a plain one.
RunningCopies running_copies(const Environment& environment, int count, Watched watched) {
  if (!environment.is_stateful()) return RunningCopies(count);
  return blaming([&] { return environment.make_copies(count, watched); },
                 [&] { return environment.spec().name; });
}

}  // namespace

void require_cell(const EnvironmentSpec& spec, Real first) {
  require(spec.cells == 0 || is_index(first, spec.cells),
          "observation[0] is {}, which is none of its {} cells", first, spec.cells);
}

Simulation::Simulation(const Environment& environment, Random stream, Watched watched)
    : Simulation(environment, stream, std::move(running_copies(environment, 1, watched).at(0))) {}

Simulation::Simulation(const Environment& environment, Random stream,
                       std::unique_ptr<RunningCopy> running)
    : state(environment.spec().state_size),
      random(stream),
      environment_(&environment),
      running_(std::move(running)),
      action_(environment.spec().actions.numbers()),
      legal_(environment.spec().actions.has_mask ? environment.spec().actions.size : 0) {
  reset();
}

template <class Call>
auto Simulation::checked(const Call& call) const {
  return blaming(call, [&] {
    return fmt::format("{}, at step {} of an episode", environment_->spec().name, length);
  });
}

void Simulation::forget_episode() {
  length = 0;
  total_reward = 0;
  ending_ = Ending::none;
  std::ranges::fill(state, 0);
}

// A seed has 31 bits, since many libraries take no more.
void Simulation::begin_reset(Random& start) {
  forget_episode();
  if (!running_) return checked([&] { environment_->reset(state, start); });
  history.assign(1, static_cast<double>(start.bits() >> 33));
  running_->announce_reset(static_cast<std::uint64_t>(history[0]));
}

void Simulation::finish_reset() {
  if (running_) checked([&] { running_->reset(static_cast<std::uint64_t>(history[0]), state); });
}

bool Simulation::catch_up() {
  if (!running_) return true;
  require(history.size() % action_.size() == 1 % action_.size() && !history.empty(),
          "the stored episode is not a seed and whole actions");
  const AlignedVector<double> stored_state = state;
  const double stored_reward = total_reward;
  const std::vector<Real> actions(history.begin() + 1, history.end());
  history.resize(1);
  forget_episode();
  finish_reset();
  std::span<const Real> rest = actions;
  try {
    for (; !rest.empty() && !is_over(); rest = rest.subspan(action_.size())) {
      step(rest.first(action_.size()));
    }
    if (!is_over() && state == stored_state && total_reward == stored_reward) return true;
  } catch (const EnvironmentFault&) {
    // It has gone another way, where it refuses an action that was legal before.
  }
  reset();
  return false;
}

Info Simulation::info() const {
  return running_ ? checked([&] { return running_->info(); }) : Info{};
}

RgbImage Simulation::render() const {
  return running_ ? checked([&] { return running_->render(); }) : RgbImage{};
}

void Simulation::act(std::span<const Real> action) {
  const EnvironmentSpec& spec = environment_->spec();
  const ActionSpace& space = spec.actions;
  require(!is_over(), "{}: the episode is over. Call reset() before the next step", spec.name);
  require(action.size() == action_.size(), "{} takes an action of {} numbers, not {}", spec.name,
          action_.size(), action.size());
  for (std::size_t i = 0; i < action.size(); ++i) {
    const Real value = action[i];
    require(space.is_continuous ? std::isfinite(value) : is_index(value, space.counts[i]),
            "{} has no action {}", spec.name, value);
    action_[i] = space.is_continuous ? std::clamp<Real>(value, space.low[i], space.high[i]) : value;
  }
  if (running_) running_->announce({action_});
}

Step Simulation::outcome() {
  ++length;
  if (running_) history.insert(history.end(), action_.begin(), action_.end());
  Step result = checked([&] {
    const Step step = running_ ? running_->step(state, {action_})
                               : as_step(environment_->step(state, {action_}, random));
    require(std::isfinite(static_cast<Real>(step.reward)), "it gave a reward of {}", step.reward);
    return step;
  });
  total_reward += result.reward;
  if (result.ending == Ending::none && length >= environment_->spec().time_limit) {
    result.ending = Ending::truncated;
  }
  ending_ = result.ending;
  return result;
}

void Simulation::observe(std::span<Real> observation) const {
  const EnvironmentSpec& spec = environment_->spec();
  require(std::ssize(observation) == spec.observation_size, "{} has observations of {} numbers",
          spec.name, spec.observation_size);
  checked([&] {
    environment_->observe(state, observation);
    if (spec.is_byte_image) return;  // It is large, and check_env() tests the claim.
    for (std::size_t i = 0; i < observation.size(); ++i) {
      require(std::isfinite(observation[i]), "observation[{}] is {}", i, observation[i]);
    }
    if (spec.cells > 0) require_cell(spec, observation[0]);
  });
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
  if (ending_ == Ending::terminated) return legal;
  checked([&] { environment_->mask(state, legal); });
  bool* first = legal.data();
  for (const int count : environment_->spec().actions.counts) {
    if (std::count(first, first + count, true) == 0) {
      checked([&] { require(is_over(), "mask() leaves no legal action"); });
      std::fill_n(first, count, true);  // No action is taken here: it is only valued.
    }
    first += count;
  }
  return legal;
}

void Simulation::measure(std::span<double> metrics) const {
  std::ranges::fill(metrics, 0);
  checked([&] { environment_->measure(state, metrics); });
}

std::vector<Simulation> make_simulations(const Environment& environment,
                                         const std::vector<Random>& streams) {
  RunningCopies copies = running_copies(environment, std::ssize(streams), Watched::no);
  std::vector<Simulation> simulations;
  simulations.reserve(streams.size());
  for (std::size_t i = 0; i < streams.size(); ++i) {
    simulations.push_back({environment, streams[i], std::move(copies.at(i))});
  }
  return simulations;
}

std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random) {
  std::vector<Random> streams(count);
  for (int i = 0; i < count; ++i) streams[i] = random.stream(i);
  return make_simulations(environment, streams);
}

}  // namespace tapewalk
