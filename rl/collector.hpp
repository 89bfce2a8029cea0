#pragma once

#include <deque>

#include "rl/batch.hpp"
#include "rl/policy.hpp"

namespace tapewalk {

// Enough episodes to make both `episodes` and `steps`, but never more than `at_most`.
struct Quota {
  int episodes = 1;
  int steps = 0;
  std::int64_t at_most = Shape::max_size;
};

// Runs a policy in copies of an environment and writes down what happens. Acting uses the policy's
// ordinary forward(), on a tape that is reset at every step; learning runs the batch again.
class Collector {
 public:
  Collector(const Environment& environment, int copies, const Random& random,
            Acting acting = Acting::sample);

  // Whole episodes, one after another, in a collector of one copy.
  void collect_episodes(const Policy& policy, Quota quota, Batch& batch);

  // `length` steps of every copy, each going on from where it was. Copy i fills rows i * length on.
  void collect_rollout(const Policy& policy, int length, Batch& batch);

  std::vector<Simulation> simulations;
  std::int64_t steps_taken = 0;

 private:
  // Copies that act together, in one forward pass. Groups run on different threads.
  struct alignas(cache_line) Group {
    int first = 0, count = 0;
    Tape tape;
    std::vector<Episode> finished;
  };

  void step(Group& group, const Policy& policy, int t, int length, Batch& batch);
  void finish(Batch& batch);

  std::deque<Group> groups_;
  Acting acting_;
};

}  // namespace tapewalk
