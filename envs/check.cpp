#include "envs/check.hpp"

#include <cmath>
#include <valarray>
#include <vector>

#include "base/error.hpp"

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

  void require_sound(const char* function, const char* what) const {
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
    moment.state.require_sound(function, "state");
    require(std::isfinite(moment.outcome.reward), "the reward is {}", moment.outcome.reward);
    std::ranges::fill(moment.observation.span(), NAN);
    environment.observe(moment.state.span(), moment.observation.span());
    moment.observation.require_sound("observe", "observation");
    const Real cell = moment.observation.span()[0];
    const int cells = environment.spec().cells;
    require(cells == 0 || (cell >= 0 && cell < cells && cell == std::floor(cell)),
            "observation[0] is {}, which is none of its {} cells", cell, cells);
    return moment;
  };
  Moment first = after();
  const Moment second = after();
  require(first.state == second.state && first.observation == second.observation &&
              first.outcome.reward == second.outcome.reward &&
              first.outcome.terminated == second.outcome.terminated,
          "{}() or observe() gave two results for one input. Keep all that changes in the state, "
          "and draw only from the Random that is passed in",
          function);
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

}  // namespace

Verdict check_env(const Environment& environment, int steps_to_play) {
  const EnvironmentSpec& spec = environment.spec();
  Random random(0);
  for (int episode = 0, steps = 0; episode < 100 && steps < steps_to_play; ++episode) {
    int t = 0;
    try {
      Moment now{{spec.state_size, 0}, {spec.observation_size, 0}, random.stream(episode)};
      now = checked(environment, "reset", now,
                    [&](Moment& m) { environment.reset(m.state.span(), m.random); });
      for (t = 1; t <= std::min(spec.time_limit, steps_to_play) && !now.outcome.terminated;
           ++t, ++steps) {
        const std::vector<Real> action = random_action(environment, now.state.span(), random);
        now = checked(environment, "step", now, [&](Moment& m) {
          m.outcome = environment.step(m.state.span(), {action}, m.random);
        });
      }
      Fenced<double> metrics(std::ssize(spec.metrics), 0);
      environment.measure(now.state.span(), metrics.span());
      metrics.require_sound("measure", "metrics");
    } catch (const std::exception& error) {
      return {fmt::format("{}, episode {}, step {}: {}", spec.name, episode + 1, t, error.what())};
    }
  }
  return {};
}

}  // namespace tapewalk
