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
  std::optional<double> solved_at{}, steps_to_solve{};  // The threshold, and when it was met.

  // The last policy on fresh episodes: with the most likely action, and with sampled actions.
  std::optional<Evaluation> evaluation{}, sampled{};
  Acting acting = Acting::most_likely;      // The way that scores, as other episodes chose it.
  std::string eval_warning{};               // If one way failed, or had episodes that did not end.
  std::map<std::string, double> metrics{};  // The environment's own, in the way that scored.

  // The policy of best.safetensors, scored as the last one is and on the same episodes.
  struct Best {
    std::int64_t step;
    int episodes;
    double score;
  };
  std::optional<Best> best{};

  // Of a run of `reason`, on fresh prompts: before GRPO, and after it.
  struct Accuracy {
    double before, after;
  };
  std::optional<Accuracy> accuracy{};

  std::string failure{};  // Why it failed, if it did.

  // These are not stored, so that a run's files are the same bytes every time.
  Path out{};
  std::int64_t steps_trained = 0;  // By this process.
  double seconds = 0;              // Of that training, without the last evaluation.
  bool was_interrupted = false;
  std::string command_to_go_on{};
  bool is_task_at_fault = false;  // For the failure of a run of `reason`.
  std::string text{};             // What a run of `reason` shows in a terminal.

  const std::optional<Evaluation>& scored() const {
    return acting == Acting::sample ? sampled : evaluation;
  }

  // The mean of that, or for `reason` the accuracy; NaN if there is none.
  double score() const;

  // What the last evaluation measured, by name: eval_return, eval_return_sampled, eval_METRIC.
  std::map<std::string, double> evaluated() const;

  std::string to_json() const;  // All of it, on one line.
  void write() const;           // Into `out`.
  static Summary read(const Path& folder);
};

inline const char* name_of(Acting acting) {
  return acting == Acting::sample ? "sampled actions" : "the most likely action";
}

}  // namespace tapewalk
