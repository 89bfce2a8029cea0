#pragma once

// Environments that keep their own state, as a physics engine or another process does.

#include <memory>
#include <vector>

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

// A picture that an environment made of itself. It is empty if the environment makes none.
struct RgbImage {
  int width = 0, height = 0;
  std::string rgb{};   // Three bytes a pixel, in rows from the top.
  std::string file{};  // The same picture as a PNG or JPEG file, for a page.
};

// Numbers that an episode has reported by name. They join its metrics.
using Info = std::vector<std::pair<std::string, double>>;

// One running copy. Each call writes a readout into `state`, from which the environment's
// observe(), mask(), measure() and drawing work. The seed and the actions must decide all that
// happens in an episode: a checkpoint stores only those, and plays them again.
class RunningCopy {
 public:
  virtual ~RunningCopy() = default;

  virtual void reset(std::uint64_t seed, State state) = 0;

  // The ending is `none`, `terminated` or `truncated`. Simulation applies the time limit.
  virtual Step step(State state, Action action) = 0;

  // Copies that were made together each hear their action before any is asked to step, so that they
  // can share one message to another process. They may hear of a reset in the same way.
  virtual void announce(Action /*action*/) {}
  virtual void announce_reset(std::uint64_t /*seed*/) {}

  virtual Info info() { return {}; }
  virtual RgbImage render() { return {}; }
};

// In place of reset() and step(), it has a function that makes a RunningCopy.
class StatefulEnvironment : public Environment {
 public:
  using Environment::Environment;

  virtual std::unique_ptr<RunningCopy> make_copy() const = 0;

  RunningCopies make_copies(int count, Watched /*watched*/) const override {
    RunningCopies copies(count);
    for (auto& running : copies) running = make_copy();
    return copies;
  }

  bool is_stateful() const final { return true; }
  void reset(State /*state*/, Random& /*random*/) const final { refuse(); }
  Outcome step(State /*state*/, Action /*action*/, Random& /*random*/) const final { refuse(); }

 private:
  [[noreturn]] void refuse() const {
    fail("{} keeps its own state, so run it in a Simulation", spec().name);
  }
};

}  // namespace tapewalk
