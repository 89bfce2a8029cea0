#pragma once

#include <valarray>
#include <vector>

#include "base/aligned.hpp"
#include "envs/stateful.hpp"

namespace tapewalk {

// One running copy of an environment, which must outlive it. It starts at an episode's first state.
// Whatever the environment gives is checked, and a fault is an EnvironmentFault that says where.
class alignas(cache_line) Simulation {
 public:
  Simulation(const Environment& environment, Random stream, Watched watched = Watched::no);
  Simulation(const Environment&& environment, Random stream, Watched watched = {}) = delete;

  void reset() { reset(random); }
  // Draws the first state from another stream than its own.
  void reset(Random& start) {
    begin_reset(start);
    finish_reset();
  }

  // A continuous action is clipped to its limits first. Stepping after the end is an error.
  Step step(std::span<const Real> action) {
    act(action);
    return outcome();
  }
  Step step(Real action) { return step({&action, 1}); }

  // The two halves of a step, and of a reset. Copies that run together all do the first before any
  // does the second, so that those in another process can share one message.
  void act(std::span<const Real> action);
  Step outcome();
  void begin_reset(Random& start);
  void finish_reset();

  void observe(std::span<Real> observation) const;
  std::vector<Real> observation() const;

  // For each of the `actions.size`, whether it may be taken now. Empty if there is no mask.
  std::span<const bool> legal() const;

  // The environment's metrics, once the episode is over.
  void measure(std::span<double> metrics) const;
  Info info() const;

  // A stateful environment's own picture of itself, if it is watched and makes one.
  RgbImage render() const;

  // Plays a stateful environment's `history` again. If that gives another `total_reward`, or
  // another `state` than a stored one, starts a new episode and returns false.
  bool catch_up();

  const Environment& environment() const { return *environment_; }
  bool is_over() const { return ending_ != Ending::none; }

  // All that a checkpoint stores. Whoever acts in this copy draws from its stream too.
  AlignedVector<double> state;
  Random random;
  std::int64_t length = 0;  // Of the episode so far.
  double total_reward = 0;
  std::vector<double> history;  // Only if stateful: the episode's seed, and then its actions.

 private:
  // A running copy can move, but not be in two simulations.
  struct OwnedCopy : std::unique_ptr<RunningCopy> {
    explicit OwnedCopy(std::unique_ptr<RunningCopy> running) : unique_ptr(std::move(running)) {}
    OwnedCopy(const OwnedCopy& other) : unique_ptr() {
      require(!other, "a simulation of a stateful environment cannot be copied");
    }
    OwnedCopy(OwnedCopy&&) = default;
    OwnedCopy& operator=(OwnedCopy other) noexcept {
      swap(other);
      return *this;
    }
  };

  friend std::vector<Simulation> make_simulations(const Environment&, const std::vector<Random>&);
  Simulation(const Environment& environment, Random stream, std::unique_ptr<RunningCopy> running);
  void forget_episode();
  template <class Call>
  auto checked(const Call& call) const;  // Turns what it throws into an EnvironmentFault.

  const Environment* environment_;
  OwnedCopy running_;
  AlignedVector<Real> action_;
  mutable std::valarray<bool> legal_;  // A vector of bool holds no bools to span.
  Ending ending_ = Ending::none;
};

// Of an observation's first number, if the spec has cells.
void require_cell(const EnvironmentSpec& spec, Real first);

// Copies that step together: one for each stream, or with the first `count` streams of `random`.
std::vector<Simulation> make_simulations(const Environment& environment,
                                         const std::vector<Random>& streams);
std::vector<Simulation> make_simulations(const Environment& environment, int count,
                                         const Random& random);

}  // namespace tapewalk
