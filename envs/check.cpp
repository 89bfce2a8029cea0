#include "envs/check.hpp"

#include <cmath>
#include <valarray>
#include <vector>

#include "envs/simulation.hpp"

namespace tapewalk {
namespace {

// An array with spare elements after it, to notice writes past its end.
template <class Number>
class Fenced {
 public:
  explicit Fenced(int size) : size_(size), values_(size) { values_.resize(size + 64, fence); }
  bool operator==(const Fenced&) const = default;
  std::span<Number> span() { return {values_.data(), static_cast<std::size_t>(size_)}; }

  void require_filled(const char* function, const char* what) const {
    for (int i = 0; i < std::ssize(values_); ++i) {
      require(i >= size_ || std::isfinite(values_[i]), "{}() left {}[{}] unset, NaN or infinite",
              function, what, i);
      require(i < size_ || values_[i] == fence, "{}() wrote {}[{}], but {}_size is {}", function,
              what, i, what, size_);
    }
  }

 private:
  static constexpr Number fence = 12345;
  int size_;
  std::vector<Number> values_;
};

// A run of the environment, with none of the care that a Simulation takes.
struct Twin {
  explicit Twin(const Environment& of) : environment(of) {}

  void reset(Random stream) {
    random = stream;
    outcome = {0, false};
    std::ranges::fill(state.span(), 0);
    if (!environment.is_stateful()) return environment.reset(state.span(), random);
    if (!running) running = std::move(environment.make_copies(1, Watched::no).at(0));
    running->reset(random.bits() >> 33, state.span());
  }

  Outcome step(Action action) {
    if (!running) return environment.step(state.span(), action, random);
    running->announce(action);
    const auto [reward, ending] = running->step(state.span(), action);
    return {reward, ending != Ending::none};
  }

  void check_after(const char* function) {
    state.require_filled(function, "state");
    require(std::isfinite(outcome.reward), "the reward is {}", outcome.reward);
    std::ranges::fill(observation.span(), NAN);
    environment.observe(state.span(), observation.span());
    observation.require_filled("observe", "observation");
    require_cell(environment.spec(), observation.span()[0]);
    for (const Real value : observation.span()) {
      require(!environment.spec().is_byte_image ||
                  value == std::round(255 * std::clamp<Real>(value, 0, 1)) / 255,
              "a byte image holds Real(k) / 255 for bytes k, but this has {}", value);
    }
  }

  const Environment& environment;
  Fenced<double> state{environment.spec().state_size};
  Fenced<Real> observation{environment.spec().observation_size};
  std::unique_ptr<RunningCopy> running;
  Random random;
  Outcome outcome{};
};

void require_alike(Twin& first, Twin& second, const char* function) {
  for (Twin* twin : {&first, &second}) twin->check_after(function);
  require(first.state == second.state && first.observation == second.observation &&
              first.outcome.reward == second.outcome.reward &&
              first.outcome.terminated == second.outcome.terminated,
          "{}() or observe() gave two results for one input. {}", function,
          first.running
              ? "The seed and the actions must decide all that happens in an episode"
              : "Keep all that changes in the state, and draw only from the Random that is passed "
                "in. If the state cannot be an array, derive from StatefulEnvironment");
}

// One number in four is at a limit, where clipped actions often land.
Real random_number(double low, double high, Random& random) {
  if (!std::isfinite(low)) low = std::min(high, 0.0) - 10;
  if (!std::isfinite(high)) high = std::max(low, 0.0) + 10;
  const double margin = (high - low) / 6;
  return std::clamp(random.uniform(low - margin, high + margin), low, high);
}

std::vector<Real> random_action(const Environment& environment, State state, Random& random) {
  const ActionSpace& space = environment.spec().actions;
  std::vector<Real> action(space.low.size());
  for (std::size_t i = 0; i < action.size(); ++i) {
    action[i] = random_number(space.low[i], space.high[i], random);
  }
  std::valarray<bool> legal(true, space.size);
  environment.mask(state, {&legal[0], legal.size()});
  require(space.has_mask || legal.min(),
          "mask() forbids an action, but the action space is not declared as masked()");
  int first = 0;
  for (const int count : space.counts) {
    std::vector<int> options;
    for (int i = 0; i < count; ++i) {
      if (legal[first + i]) options.push_back(i);
    }
    require(!options.empty(), "mask() leaves no legal action");
    action.push_back(options[random.below(std::ssize(options))]);
    first += count;
  }
  return action;
}

}  // namespace

Verdict check_env(const Environment& environment, int steps_to_play) {
  const EnvironmentSpec& spec = environment.spec();
  Random random(0);
  Twin fresh(environment), used(environment);
  for (int episode = 0, steps = 0; episode < 100 && steps < steps_to_play; ++episode) {
    int t = 0;
    try {
      fresh.running.reset();  // It is new in every episode, as that of a resumed run is.
      for (Twin* twin : {&fresh, &used}) twin->reset(random.stream(episode));
      require_alike(fresh, used, "reset");
      for (t = 1; t <= std::min(spec.time_limit, steps_to_play) && !used.outcome.terminated;
           ++t, ++steps) {
        const std::vector<Real> action = random_action(environment, used.state.span(), random);
        for (Twin* twin : {&fresh, &used}) twin->outcome = twin->step({action});
        require_alike(fresh, used, "step");
      }
      Fenced<double> metrics(std::ssize(spec.metrics));
      environment.measure(used.state.span(), metrics.span());
      metrics.require_filled("measure", "metrics");
    } catch (const std::exception& error) {
      return {fmt::format("{}, episode {}, step {}: {}", spec.name, episode + 1, t, error.what())};
    }
  }
  return {};
}

}  // namespace tapewalk
