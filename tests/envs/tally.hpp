#pragma once

#include "envs/stateful.hpp"

namespace tapewalk {

// A stateful environment. It observes a random number and the sum of the actions, and pays their
// product.
class Tally : public StatefulEnvironment {
 public:
  enum class Flaw { none, counts_double, keeps_its_count };

  explicit Tally(Flaw flaw = Flaw::none)
      : StatefulEnvironment({.name = "Tally",
                             .state_size = 2,
                             .observation_size = 2,
                             .actions = ActionSpace::discrete(2),
                             .time_limit = 7}),
        flaw_(flaw) {}

  std::unique_ptr<RunningCopy> make_copy() const override {
    return std::make_unique<Counter>(flaw_);
  }

 private:
  struct Counter : RunningCopy {
    explicit Counter(Flaw its_flaw) : flaw(its_flaw) {}

    void reset(std::uint64_t seed, State state) override {
      random = Random(seed);
      if (flaw != Flaw::keeps_its_count) count = 0;
      read_out(state);
    }
    Step step(State state, Action action) override {
      count += action.index() * (flaw == Flaw::counts_double ? 2 : 1);
      read_out(state);
      return {state[0] * state[1], Ending::none};
    }
    void read_out(State state) {
      state[0] = random.uniform();
      state[1] = count;
    }

    Flaw flaw;
    Random random;
    int count = 0;
  };

  Flaw flaw_;
};

}  // namespace tapewalk
