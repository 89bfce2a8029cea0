#pragma once

#include <map>
#include <optional>

#include "base/files.hpp"
#include "lab/statistics.hpp"

namespace tapewalk {

// What a run's logs say, boiled down to a size that does not grow with the run.
struct History {
  static constexpr int recent_episodes = 20;

  // Against environment steps, by the column's name: "return", "entropy", ... A point is the mean
  // of a stretch of rows, and the band is one deviation around it, within the stretch's extremes.
  std::map<std::string, Curve> curves;

  double recent_return = 0;  // The mean of the last 20 episodes; NaN if none has ended.
  double mean_gradient_norm = 0;
  std::optional<double> steps_to_solve;  // When the mean of 20 episodes first reached `solved_at`.
};

// `steps` is how many the run took.
History read_history(const Path& folder, double steps, std::optional<double> solved_at);

}  // namespace tapewalk
