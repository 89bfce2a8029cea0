#include "envs/t_maze.hpp"

namespace tapewalk {

TMaze::TMaze(int length)
    : Environment({.name = "TMaze",
                   .state_size = places,
                   .observation_size = 2,
                   .actions = ActionSpace::discrete(2),
                   .time_limit = length + 2,
                   .solved_at = 0.9,  // 19 correct turns in 20.
                   .metrics = {"success"},
                   .observation_names = {"cue", "at the junction"},
                   .action_names = {"up", "down"}}),
      length_(length) {}

void TMaze::reset(State state, Random& random) const {
  state[cue] = random.below(2) == 0 ? 1 : -1;
  state[junction] = length_ + 1;
}

Outcome TMaze::step(State state, Action action, Random& /*random*/) const {
  if (state[cell] < state[junction]) {
    ++state[cell];
    return {.reward = 0, .terminated = false};
  }
  state[turn] = action.index() == 0 ? 1 : -1;
  return {.reward = state[turn] * state[cue], .terminated = true};
}

void TMaze::observe(std::span<const double> state, std::span<Real> observation) const {
  observation[0] = state[cell] == 0 ? state[cue] : 0;
  observation[1] = state[cell] == state[junction] ? 1 : 0;
}

void TMaze::measure(std::span<const double> state, std::span<double> metrics) const {
  metrics[0] = state[turn] == state[cue] ? 1 : 0;
}

std::shared_ptr<Environment> TMaze::remake(Fields& fields) const {
  int length = length_;
  fields.number("length", length, {0, 10'000}, "The cells between the cue and the junction");
  return std::make_shared<TMaze>(length);
}

}  // namespace tapewalk
