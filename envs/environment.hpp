#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/fields.hpp"
#include "base/random.hpp"
#include "envs/spaces.hpp"

namespace tapewalk {

inline constexpr int max_state_size = 1 << 20;  // And of an observation.

struct EnvironmentSpec {
  std::string name;
  int state_size = 0;
  int observation_size = 0;
  ActionSpace actions;
  int time_limit = 0;                 // An episode is cut off after this many steps.
  std::optional<double> solved_at{};  // The mean return that counts as solving it.

  // An observation is a plain vector, unless one of these says otherwise.
  int cells = 0;                         // It is one number, from 0 to cells - 1.
  std::vector<int> observation_shape{};  // Such as {channels, height, width}.

  std::vector<std::string> metrics{};  // What measure() reports of each episode.

  // For replays: a name for each number observed, and for each of the `actions.size`.
  std::vector<std::string> observation_names{}, action_names{};

  Choices options{};  // Those that it was made with.
  int frames = 1;     // What with_frames() made it with.

  // What a Python environment tells of itself.
  std::string source_hash{};   // Changes when its code does.
  bool has_time_limit = true;  // False if `time_limit` is only a guard, which is an error to reach.
  std::string observation_keys{};  // A Dict's keys and sizes, in order, as in "place:1,sign:2".
  std::string layout{};            // Its spaces: see layout.hpp.

  // Its shape is {channels, height, width}, and each number is Real(k) / 255 for a byte k. The
  // channels are those of `frames` images, oldest first.
  bool is_byte_image = false;
};

using State = std::span<double>;

struct Outcome {
  double reward;
  bool terminated;  // The task itself is over. Running out of time is not this.
};

// See stateful.hpp. A copy that is watched gets ready to draw itself, which may slow it down.
class RunningCopy;
using RunningCopies = std::vector<std::unique_ptr<RunningCopy>>;
enum class Watched { no, yes };

// The environment did something that it must not, so no setting of the learner would help.
struct EnvironmentFault : Error {
  using Error::Error;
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

  // If the actions are masked(): sets the illegal ones to false. All start as true.
  virtual void mask(std::span<const double> state, std::span<bool> legal) const;

  // At an episode's end: a number for each of the spec's `metrics`, such as 1 for a success.
  virtual void measure(std::span<const double> state, std::span<double> metrics) const;

  // If it has options: declares them, and makes the environment that has their new values.
  //   return std::make_shared<Maze>(fields.read(options));
  virtual std::shared_ptr<Environment> remake(Fields& fields) const;

  // This environment with some options changed, as in {{"gravity", "20"}}. The result lives as long
  // as this one does.
  const Environment& with_options(const Choices& options) const;

  // This environment, observed through its last `count` observations. It lives as long, too.
  const Environment& with_frames(int count) const;

  // For an environment that keeps its own state: see stateful.hpp.
  virtual bool is_stateful() const { return false; }
  virtual RunningCopies make_copies(int count, Watched watched) const;

  virtual const Environment& unwrapped() const { return *this; }  // See wrapper.hpp.
  const EnvironmentSpec& spec() const { return spec_; }

 private:
  struct Variants;

  EnvironmentSpec spec_;
  std::shared_ptr<Variants> variants_;
};

}  // namespace tapewalk
