#include "rl/evaluate.hpp"

#include <cmath>

namespace tapewalk {

Evaluation evaluate(const Environment& environment, const Policy& policy, int episodes,
                    const Random& random, Acting acting) {
  require(episodes >= 1, "an evaluation needs at least one episode, not {}", episodes);
  Collector collector(environment, 1, random, acting);
  Batch batch;
  std::vector<Real> returns(episodes);
  for (Real& total : returns) {
    collector.collect_episodes(policy, {.episodes = 1}, batch);
    total = batch.finished[0].total_reward;
  }
  RunningMoments moments(1);
  moments.add(returns);
  return {episodes, moments.means[0], std::sqrt(std::max(0.0, moments.variances[0]))};
}

}  // namespace tapewalk
