#pragma once

#include <deque>

#include "autograd/speed/trace.hpp"
#include "rl/play.hpp"

namespace tapewalk {

// Enough whole episodes to make both `episodes` and `steps`, but never more than `at_most`.
struct Quota {
  int episodes = 1;
  int steps = 0;
  std::int64_t at_most = 1 << 30;
  int group = 1;  // So many in a row start from the same state.
};

// Plays as play() does, in many copies of an environment at once and on all cores.
class Collector {
 public:
  Collector(const Environment& environment, int copies, const Random& random,
            Acting acting = Acting::sample);

  // `length` steps of every copy, each going on from where it was. Copy i fills rows i * length on.
  void collect_rollout(const Policy& policy, int length, Batch& batch);

  // Whole episodes, as many at a time as there are copies. Every one that is started is played to
  // its end: keeping the first to finish would favour the short ones.
  void collect_episodes(const Policy& policy, Quota quota, Batch& batch);

  // The same, but it keeps no rows, and only calls report(episode, was_cut) for each. An episode
  // that does not end is cut. The n-th has the same start and the same luck for every policy.
  void play_episodes(const Policy& policy, int count,
                     const std::function<void(const Episode&, bool)>& report);

  // If set, it is asked at every step of an episode, and a yes leaves the batch empty.
  std::function<bool()> should_stop;

  // All that it keeps from one batch to the next.
  std::int64_t steps_taken = 0;
  std::vector<Simulation*> simulations;
  Random starts;  // Draws the first state of each whole episode.
  Tensor states;  // [copies, state_size]: what a policy with memory remembers in each.

 private:
  struct alignas(cache_line) Copy : Player {
    Copy(Simulation& running, int its_worker) : Player(running), worker(its_worker) {}
    int worker;
    std::span<Real> state;          // Its row of `states`.
    Batch rows;                     // Of its episode, while their place in a batch is not known.
    int place = 0;                  // Then, their first row there.
    std::vector<Episode> finished;  // `step` is the row after each one's last.
  };

  // Copies that act together, in one forward pass. Workers run on different threads.
  struct alignas(cache_line) Worker {
    std::vector<Simulation> simulations;
    std::vector<Copy*> playing;
    std::vector<Copy*> ended;
    Tensor observations, masks, states;  // A row for each copy in the present pass.
    std::span<const Real> next_states;
    Trace trace;

    Var outputs(const Policy& policy) {
      return policy.outputs(trace.input(observations), trace.input(masks));
    }
  };

  void act(Worker& worker, std::span<Copy* const> copies, const Policy& policy) const;
  static std::span<const Real> remember(Worker& worker, std::span<Copy* const> copies,
                                        const Policy& policy);
  void step(Worker& worker, const Policy& policy) const;
  static void restart_ended(Worker& worker);
  bool play_round(const Policy& policy, int first, int count, int group_size, bool keeps_rows);
  void play_to_the_end(Worker& worker, const Policy& policy, bool keeps_rows) const;
  int next_round(const Quota& quota, std::span<const Episode> finished, int steps) const;
  void ready_workers(const Policy& policy, bool may_trace);
  void finish(const Policy& policy, Batch& batch);

  const EnvironmentSpec& spec_;
  bool is_stateful_;
  Acting acting_;
  std::deque<Worker> workers_;
  std::vector<Copy> copies_;
  Random group_start_;  // What `starts` was for the first episode of the present group.
};

// The most rows that a batch on this environment may have.
std::int64_t max_batch_rows(const EnvironmentSpec& environment);

// How many copies suit a quota of whole episodes.
int copies_for(const Quota& quota, const EnvironmentSpec& environment);

}  // namespace tapewalk
