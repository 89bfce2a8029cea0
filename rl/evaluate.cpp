#include "rl/evaluate.hpp"

#include <cmath>
#include <utility>

namespace tapewalk {
namespace {

constexpr int max_copies = 128;

// Episodes that are played side by side, with one forward pass for a step of them all.
class Episodes {
 public:
  Episodes(const Environment& environment, const Policy& policy, Acting acting,
           const Random& random)
      : environment_(environment),
        policy_(policy),
        acting_(acting),
        random_(random),
        starts_(random.stream(0)),
        action_(environment.spec().actions.numbers()) {}

  // The first states come from one stream in turn, and all later chance from the episode's own.
  void start_another() {
    Simulation& simulation = running.emplace_back(environment_, starts_);
    starts_ = std::exchange(simulation.random, random_.stream(++started));
  }

  void step() {
    const int width = environment_.spec().observation_size;
    const int count = running.size();
    const auto observe = [&](std::span<Real> all) {
      for (int i = 0; i < count; ++i) running[i].observe(all.subspan(i * width, width));
    };
    tape_.reset();
    const Var outputs = policy_(tape_.record("observe", {count, width}, {}, observe, no_gradient));
    const std::span<const Real> rows = outputs.values();
    const int row_size = outputs.shape()[1];
    for (int i = 0; i < count; ++i) {
      Simulation& simulation = running[i];
      policy_.act(rows.subspan(i * row_size, row_size), acting_, simulation.random, action_);
      if (simulation.step(action_).ending != Ending::none) {
        returns.push_back(simulation.total_reward);
      }
    }
    steps += count;
    std::erase_if(running, [](const Simulation& each) { return each.is_over(); });
  }

  std::vector<Simulation> running;
  std::vector<Real> returns;
  int started = 0;
  std::int64_t steps = 0;

 private:
  const Environment& environment_;
  const Policy& policy_;
  Acting acting_;
  Random random_, starts_;
  std::vector<Real> action_;
  Tape tape_;
};

std::optional<Evaluation> play(const Environment& environment, const Policy& policy, int count,
                               const Random& random, Acting acting,
                               const std::function<bool()>& should_stop) {
  require(count >= 1, "an evaluation needs at least one episode, not {}", count);
  Episodes episodes(environment, policy, acting, random);
  while (std::ssize(episodes.returns) < count) {
    if (should_stop && should_stop()) return std::nullopt;
    while (episodes.started < count && episodes.running.size() < max_copies) {
      episodes.start_another();
    }
    episodes.step();
  }
  RunningMoments moments(1);
  moments.add(episodes.returns);
  return Evaluation{count, moments.means[0], std::sqrt(std::max(0.0, moments.variances[0])),
                    episodes.steps};
}

}  // namespace

Evaluation evaluate(const Environment& environment, const Policy& policy, int episodes,
                    const Random& random, Acting acting) {
  return *play(environment, policy, episodes, random, acting, {});
}

std::optional<Assessment> assess(const Environment& environment, const Policy& policy, int episodes,
                                 const Random& random, const std::function<bool()>& should_stop) {
  const auto most_likely =
      play(environment, policy, episodes, random, Acting::most_likely, should_stop);
  if (!most_likely) return std::nullopt;
  const auto sampled = play(environment, policy, episodes, random, Acting::sample, should_stop);
  if (!sampled) return std::nullopt;
  return Assessment{*most_likely, *sampled};
}

}  // namespace tapewalk
