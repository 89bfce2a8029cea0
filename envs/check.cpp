#include "envs/check.hpp"

#include <array>
#include <cmath>
#include <utility>
#include <valarray>
#include <vector>

#include "envs/stateful.hpp"

namespace tapewalk {
namespace {

// An array with spare elements after it, to notice writes past its end.
template <class Number>
class Fenced {
 public:
  Fenced(int size, Number start) : size_(size), values_(size + 64, fence) {
    std::ranges::fill(span(), start);
  }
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

// Everything that one call changes.
struct Moment {
  Fenced<double> state;
  Fenced<Real> observation;
  Random random;
  Outcome outcome{0, false};
};

// Makes the call twice from the same moment, and returns the moment after it.
template <class Call>
Moment checked(const Environment& environment, const char* function, const Moment& before,
               const Call& call) {
  const auto after = [&] {
    Moment moment = before;
    call(moment);
    moment.state.require_filled(function, "state");
    require(std::isfinite(moment.outcome.reward), "the reward is {}", moment.outcome.reward);
    std::ranges::fill(moment.observation.span(), NAN);
    environment.observe(moment.state.span(), moment.observation.span());
    moment.observation.require_filled("observe", "observation");
    const Real cell = moment.observation.span()[0];
    const int cells = environment.spec().cells;
    require(cells == 0 || (cell >= 0 && cell < cells && cell == std::floor(cell)),
            "observation[0] is {}, which is none of its {} cells", cell, cells);
    for (const Real value : moment.observation.span()) {
      require(!environment.spec().is_byte_image ||
                  value == std::round(255 * std::clamp<Real>(value, 0, 1)) / 255,
              "a byte image holds Real(k) / 255 for bytes k, but this has {}", value);
    }
    return moment;
  };
  Moment first = after();
  const Moment second = after();
  require(first.state == second.state && first.observation == second.observation &&
              first.outcome.reward == second.outcome.reward &&
              first.outcome.terminated == second.outcome.terminated,
          "{}() or observe() gave two results for one input. {}", function,
          environment.is_stateful()
              ? "The seed and the actions must decide all that happens in an episode"
              : "Keep all that changes in the state, and draw only from the Random that is passed "
                "in. If the state cannot be an array, derive from StatefulEnvironment");
  return first;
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
  std::vector<Real> action;
  for (std::size_t i = 0; i < space.low.size(); ++i) {
    action.push_back(random_number(space.low[i], space.high[i], random));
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

// Each call goes to two copies in turn, which is to them what repeating it is to plain physics. The
// first is new in every episode, as that of a resumed run is, and the second has a past.
class Twins {
 public:
  explicit Twins(const Environment& environment) : environment_(environment) {}

  void reset(Moment& moment) {
    if (!environment_.is_stateful()) return environment_.reset(moment.state.span(), moment.random);
    if (turn_ == 0) copies_[0] = std::move(environment_.make_copies(1, Watched::no).at(0));
    if (!copies_[1]) copies_[1] = std::move(environment_.make_copies(1, Watched::no).at(0));
    next().reset(moment.random.bits() >> 33, moment.state.span());
  }

  void step(Moment& moment, Action action) {
    if (!environment_.is_stateful()) {
      moment.outcome = environment_.step(moment.state.span(), action, moment.random);
      return;
    }
    RunningCopy& running = next();
    running.announce(action);
    const Step step = running.step(moment.state.span(), action);
    moment.outcome = {step.reward, step.ending != Ending::none};
  }

 private:
  RunningCopy& next() { return *copies_[std::exchange(turn_, 1 - turn_)]; }

  const Environment& environment_;
  std::array<std::unique_ptr<RunningCopy>, 2> copies_;
  int turn_ = 0;
};

}  // namespace

Verdict check_env(const Environment& environment, int steps_to_play) {
  const EnvironmentSpec& spec = environment.spec();
  Random random(0);
  Twins twins(environment);
  for (int episode = 0, steps = 0; episode < 100 && steps < steps_to_play; ++episode) {
    int t = 0;
    try {
      Moment now{{spec.state_size, 0}, {spec.observation_size, 0}, random.stream(episode)};
      now = checked(environment, "reset", now, [&](Moment& m) { twins.reset(m); });
      for (t = 1; t <= std::min(spec.time_limit, steps_to_play) && !now.outcome.terminated;
           ++t, ++steps) {
        const std::vector<Real> action = random_action(environment, now.state.span(), random);
        now = checked(environment, "step", now, [&](Moment& m) { twins.step(m, {action}); });
      }
      Fenced<double> metrics(std::ssize(spec.metrics), 0);
      environment.measure(now.state.span(), metrics.span());
      metrics.require_filled("measure", "metrics");
    } catch (const std::exception& error) {
      return {fmt::format("{}, episode {}, step {}: {}", spec.name, episode + 1, t, error.what())};
    }
  }
  return {};
}

}  // namespace tapewalk
