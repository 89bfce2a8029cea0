#pragma once

#include "rl/collector.hpp"

namespace tapewalk {

struct Evaluation {
  int episodes;
  double mean, deviation;  // Of the undiscounted returns.
};

// Plays this many whole episodes, one after another. Taking the first to end among copies that run
// side by side would favour the short ones.
Evaluation evaluate(const Environment& environment, const Policy& policy, int episodes,
                    const Random& random, Acting acting = Acting::most_likely);

}  // namespace tapewalk
