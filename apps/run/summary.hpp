#pragma once

#include <optional>

#include "base/files.hpp"
#include "rl/evaluate.hpp"

namespace tapewalk {

// How a run ended. A run folder has it as summary.json once the run is over.
struct Summary {
  std::int64_t steps = 0, episodes = 0, gradient_steps = 0;
  double recent_return = 0;  // The mean of the last 20 training episodes; NaN if none has ended.
  double mean_gradient_norm = 0;
  std::optional<double> steps_to_solve{};
  std::optional<Evaluation> evaluation{};
  std::string failure{};  // Why it diverged, if it did.

  // These are not stored, so that a run's files are the same bytes every time.
  Path out{};
  double seconds = 0;           // Of training in this process, without the evaluation.
  double steps_per_second = 0;  // Likewise.
  bool was_interrupted = false;

  std::string to_json() const;  // All of it, on one line.
  void write() const;           // Into `out`.
  static Summary read(const Path& folder);
};

}  // namespace tapewalk
