#include "envs/check.hpp"

#include <cmath>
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

// One continuous action in four is at a limit, where clipped actions often land.
std::vector<Real> random_action(const ActionSpace& space, Random& random) {
  if (!space.is_continuous) return {static_cast<Real>(random.below(space.size))};
  const double low = std::isfinite(space.low) ? space.low : std::min(space.high, 0.0) - 10;
  const double high = std::isfinite(space.high) ? space.high : std::max(low, 0.0) + 10;
  const double margin = (high - low) / 6;
  std::vector<Real> action(space.size);
  for (Real& value : action) {
    value = std::clamp(random.uniform(low - margin, high + margin), low, high);
  }
  return action;
}

}  // namespace

Verdict check_env(const Environment& environment) {
  const EnvironmentSpec& spec = environment.spec();
  Random random(0);
  for (int episode = 0, steps = 0; episode < 100 && steps < 20'000; ++episode) {
    int t = 0;
    try {
      Moment now{{spec.state_size, 0}, {spec.observation_size, 0}, random.stream(episode)};
      now = checked(environment, "reset", now,
                    [&](Moment& m) { environment.reset(m.state.span(), m.random); });
      for (t = 1; t <= spec.time_limit && !now.outcome.terminated; ++t, ++steps) {
        const std::vector<Real> action = random_action(spec.actions, random);
        now = checked(environment, "step", now, [&](Moment& m) {
          m.outcome = environment.step(m.state.span(), {action}, m.random);
        });
      }
    } catch (const std::exception& error) {
      return {fmt::format("{}, episode {}, step {}: {}", spec.name, episode + 1, t, error.what())};
    }
  }
  return {};
}

}  // namespace tapewalk
