#pragma once

// Makes a small forward pass faster when it is run again and again, as when a policy acts. The rest
// of the tape can be read without it.
//
// Most of such a pass is bookkeeping: checking shapes, finding parameters, adding nodes. That is
// the same every time, so a trace does it once and keeps only the loops, with the addresses that
// they read and write. Running those again gives the new result in the old place.
//
// This is right only if the pass would record the same ops whatever the numbers are. So once anyone
// reads a Var's values(), or an op does not hand in its loop, the pass is run in full each time.

#include <functional>
#include <vector>

#include "autograd/tape.hpp"

namespace tapewalk {

class Trace {
 public:
  Trace() { tape_.forward_only(); }

  // The numbers of pass(tape). Its inputs must come from ops whose loops go through traced().
  template <class Pass>
  TAPEWALK_INLINE std::span<const Real> operator()(const Pass& pass) {
    if (!is_complete_) return record(std::cref(pass));
    const Step* const end = steps_.data() + steps_.size();
    // Unrolled, each step has a call of its own, whose target the processor can predict.
#pragma GCC unroll 8
    for (const Step* step = steps_.data(); step != end; ++step) step->run(step->loop);
    return result_;
  }

  // Call it whenever a shape, a parameter or a constant of the pass may have changed.
  void forget() { is_complete_ = false; }

  template <class Loop>
  [[gnu::cold]] void add(const Loop& loop) {
    static_assert(std::is_trivially_destructible_v<Loop>);
    steps_.push_back({[](const void* kept) { (*static_cast<const Loop*>(kept))(); },
                      new (tape_.scratch<Loop>(1).data()) Loop(loop)});
  }

 private:
  struct Step {
    void (*run)(const void* loop);
    const void* loop;
  };

  std::span<const Real> record(const std::function<Var(Tape&)>& pass);
  bool has_every_loop() const;

  Tape tape_;
  std::vector<Step> steps_;
  std::span<const Real> result_;
  bool is_complete_ = false, has_failed_ = false, has_run_twice_ = false;
};

// Runs an op's loop, and hands it to the tape's trace if there is one. The loop must capture by
// value, and have the addresses of its operands from Var::place().
template <class Loop>
TAPEWALK_INLINE void traced(const Tape& tape, const Loop& loop) {
  loop();
  if (tape.trace != nullptr) tape.trace->add(loop);
}

}  // namespace tapewalk
