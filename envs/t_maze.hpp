#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// A test of memory, after Bakker (2001). The first observation says which way to turn, up (0) or
// down (1). Then come `length` cells of corridor that all look alike, and a junction, where the
// correct turn pays 1 and the other -1.
//
// The walker is carried along the corridor whatever it does. So it has nothing to explore, and
// cannot keep the cue in its place or its pace: without memory, it is right half of the time.
class TMaze : public Environment {
 public:
  // The state. A way is 1 for up and -1 for down, and `turn` is 0 until the junction is left.
  enum Place { cell, cue, turn, junction, places };

  explicit TMaze(int length = 10);

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;
  void measure(std::span<const double> state, std::span<double> metrics) const override;
  std::shared_ptr<Environment> remake(Fields& fields) const override;

 private:
  int length_;
};

}  // namespace tapewalk
