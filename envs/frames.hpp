#pragma once

#include "envs/wrapper.hpp"

namespace tapewalk {

// Another environment, seen through its last few observations, oldest first. That is a short
// memory: two positions give a speed. At an episode's start they are all the first observation.
// Environment::with_frames() makes one.
//
// Its state is the other's, and then those observations. A cell's number becomes a one-hot vector.
class Frames : public Wrapper {
 public:
  Frames(const Environment& inner, int count);

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
  RunningCopies make_copies(int count, Watched watched) const override;

 private:
  class FramedCopy;

  // Drops the oldest `count` frames, and puts the present observation in their place at the end.
  void remember(State state, int count) const;
};

}  // namespace tapewalk
