#include "rl/evaluate.hpp"

#include "base/moments.hpp"

namespace tapewalk {
namespace {

std::optional<Evaluation> play(const Environment& environment, const Policy& policy, int episodes,
                               const Random& random, Acting acting,
                               const std::function<bool()>& should_stop) {
  require(episodes >= 1, "an evaluation needs at least one episode, not {}", episodes);
  const int copies = copies_for({.episodes = episodes}, environment.spec());
  Collector collector(environment, copies, random, acting);
  collector.should_stop = should_stop;
  Batch batch;
  Moments returns;
  Metrics metrics;
  for (int left = episodes; left > 0; left -= copies) {
    collector.collect_episodes(policy, {.episodes = std::min(left, copies)}, batch);
    if (batch.finished.empty()) return std::nullopt;
    for (const Episode& episode : batch.finished) {
      returns.add(episode.total_reward);
      for (std::size_t i = 0; i < episode.metrics.size(); ++i) {
        metrics.add(environment.spec().metrics[i], episode.metrics[i]);
      }
    }
  }
  return Evaluation{episodes, returns.mean, returns.standard_deviation(), collector.steps_taken,
                    metrics};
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
