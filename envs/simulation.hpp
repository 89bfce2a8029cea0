#pragma once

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
class alignas(cache_line) Simulation {
 public:
  Simulation(const Environment& environment, Random stream);
  Simulation(const Environment&& environment, Random stream) = delete;

  void reset();

  // A continuous action is clipped to its limits first. Stepping after the end is an error.
  Step step(std::span<const Real> action);
  Step step(Real action) { return step({&action, 1}); }

  void observe(std::span<Real> observation) const;
  std::vector<Real> observation() const;

  const Environment& environment() const { return *environment_; }
  bool is_over() const { return is_over_; }

  // All that a checkpoint stores. Whoever acts in this copy draws from its stream too.
  AlignedVector<double> state;
  Random random;
  std::int64_t length = 0;  // Of the episode so far.
  double total_reward = 0;

 private:
  const Environment* environment_;
  AlignedVector<Real> clipped_;
  bool is_over_ = false;
};

// A batch of copies, each with a stream of its own.
std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random);

}  // namespace tapewalk
