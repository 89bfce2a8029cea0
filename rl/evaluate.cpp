#include "rl/evaluate.hpp"

#include "base/moments.hpp"

namespace tapewalk {

std::optional<Evaluation> evaluate_unless(const std::function<bool()>& should_stop,
                                          const Environment& environment, const Policy& policy,
                                          int episodes, const Random& random, Acting acting) {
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

Evaluation evaluate(const Environment& environment, const Policy& policy, int episodes,
                    const Random& random, Acting acting) {
  return *evaluate_unless({}, environment, policy, episodes, random, acting);
}

std::optional<Assessment> assess(const Environment& environment, const Policy& policy, int episodes,
                                 const Random& random, const std::function<bool()>& should_stop) {
  const auto most_likely =
      evaluate_unless(should_stop, environment, policy, episodes, random, Acting::most_likely);
  if (!most_likely) return std::nullopt;
  const auto sampled =
      evaluate_unless(should_stop, environment, policy, episodes, random, Acting::sample);
  if (!sampled) return std::nullopt;
  return Assessment{*most_likely, *sampled};
}

}  // namespace tapewalk
