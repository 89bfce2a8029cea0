#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/real.hpp"

namespace tapewalk {

// Either one of `size` choices, or `size` numbers, each between low and high.
struct ActionSpace {
  int size = 0;
  bool is_continuous = false;
  double low = 0, high = 0;

  static ActionSpace discrete(int choices) { return {choices}; }
  static ActionSpace continuous(int size, double low, double high) {
    return {size, true, low, high};
  }

  int numbers() const { return is_continuous ? size : 1; }  // How many numbers make one action.
};

struct EnvironmentSpec {
  std::string name;
  int state_size = 0;
  int observation_size = 0;
  ActionSpace actions;
  int time_limit = 0;                 // An episode is cut off after this many steps.
  std::optional<double> solved_at{};  // The mean return that counts as solving it.
};

// An action as the physics sees it: index() for a choice, [i] for numbers.
struct Action {
  std::span<const Real> values;

  int index() const { return static_cast<int>(values[0]); }
  double operator[](int i) const {
    require(i >= 0 && i < std::ssize(values), "there is no action[{}]: an action has {} numbers", i,
            values.size());
    return values[i];
  }
};

using State = std::span<double>;

struct Outcome {
  double reward;
  bool terminated;  // The task itself is over. Running out of time is not this.
};

// An environment is its physics: functions of a plain state, which it does not keep. So one object
// serves any number of copies and threads, and a checkpoint can store them all. Time limits, resets
// and random streams belong to Simulation.
class Environment {
 public:
  explicit Environment(EnvironmentSpec spec);
  virtual ~Environment() = default;

  // Draws a first state, into a `state` that starts as zeros.
  virtual void reset(State state, Random& random) const = 0;
  virtual Outcome step(State state, Action action, Random& random) const = 0;

  // What the policy sees. Unless overridden, the state itself.
  virtual void observe(std::span<const double> state, std::span<Real> observation) const;

  const EnvironmentSpec& spec() const { return spec_; }

 private:
  EnvironmentSpec spec_;
};

}  // namespace tapewalk
