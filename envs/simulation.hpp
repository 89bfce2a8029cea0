#pragma once

#include <valarray>
#include <vector>

#include "base/aligned.hpp"
#include "envs/environment.hpp"

namespace tapewalk {

// How a step leaves its episode. If the task ends on the very last step, it counts as terminated.
enum class Ending : unsigned char {
  none,
  terminated,  // The task is over: no reward can follow.
  truncated,   // Time ran out: the rewards would have gone on.
  paused,      // Only in a batch: it is full, and the episode goes on in the next.
};

struct Step {
  double reward;
  Ending ending;
};

// One running copy of an environment, which must outlive it. It starts at an episode's first state.
// Whatever the environment gives is checked, and a fault is an EnvironmentFault that says where.
class alignas(cache_line) Simulation {
 public:
  Simulation(const Environment& environment, Random stream);
  Simulation(const Environment&& environment, Random stream) = delete;

  void reset() { reset(random); }
  void reset(Random& start);  // Draws the first state from another stream than its own.

  // A continuous action is clipped to its limits first. Stepping after the end is an error.
  Step step(std::span<const Real> action) {
    act(action);
    return outcome();
  }
  Step step(Real action) { return step({&action, 1}); }

  // The two halves of a step. Copies that step together all act before any is asked its outcome.
  void act(std::span<const Real> action);
  Step outcome();

  void observe(std::span<Real> observation) const;
  std::vector<Real> observation() const;

  // For each of the `actions.size`, whether it may be taken now. Empty if there is no mask.
  std::span<const bool> legal() const;

  // The environment's metrics, once the episode is over.
  void measure(std::span<double> metrics) const;

  const Environment& environment() const { return *environment_; }
  bool is_over() const { return is_over_; }

  // All that a checkpoint stores. Whoever acts in this copy draws from its stream too.
  AlignedVector<double> state;
  Random random;
  std::int64_t length = 0;  // Of the episode so far.
  double total_reward = 0;

 private:
  [[noreturn]] void blame(const std::string& problem) const;
  template <class Call>
  auto blaming(const Call& call) const;

  const Environment* environment_;
  AlignedVector<Real> action_;
  mutable std::valarray<bool> legal_;  // A vector of bool holds no bools to span.
  bool is_over_ = false;
};

// Copies that step together, each with a stream of its own: those from `first` on.
std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random, int first = 0);

}  // namespace tapewalk
