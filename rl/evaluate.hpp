#pragma once

#include <cmath>
#include <functional>
#include <optional>

#include "rl/collector.hpp"

namespace tapewalk {

struct Evaluation {
  int episodes;
  double mean, standard_deviation;  // Of the undiscounted returns.
  std::int64_t steps = 0;           // Of all the episodes together.
  Metrics metrics{};                // The means of the environment's own.
  int cut_episodes = 0;             // Those that did not end, and count with their return so far.
  std::vector<double> returns{};    // Of each episode.

  double standard_error() const { return standard_deviation / std::sqrt(episodes - 1); }
};

// Plays this many whole episodes. Taking the first to end among copies that run side by side would
// favour the short ones.
Evaluation evaluate(const Environment& environment, const Policy& policy, int episodes,
                    const Random& random, Acting acting = Acting::most_likely);

// The same, but it asks `should_stop` at every step, and gives up if that says so.
std::optional<Evaluation> evaluate_unless(const std::function<bool()>& should_stop,
                                          const Environment& environment, const Policy& policy,
                                          int episodes, const Random& random, Acting acting);

}  // namespace tapewalk
