#include "envs/tabular.hpp"

#include "base/error.hpp"

namespace tapewalk {

Tabular::Tabular(const std::string& name, Table table, double reward_noise, int time_limit)
    : Environment({.name = name,
                   .state_size = 1,
                   .observation_size = 1,
                   .actions = ActionSpace::discrete(table.empty() ? 0 : std::ssize(table[0])),
                   .time_limit = time_limit}),
      table_(std::move(table)),
      reward_noise_(reward_noise) {
  for (const std::vector<Move>& moves : table_) {
    require(moves.size() == table_[0].size(), "{}: every state needs a move for each action", name);
    for (const Move& move : moves) {
      require(move.next >= end && move.next < std::ssize(table_), "{} has no state {}", name,
              move.next);
    }
  }
}

void Tabular::reset(State state, Random& /*random*/) const { state[0] = 0; }

Outcome Tabular::step(State state, Action action, Random& random) const {
  const Move& move = table_[static_cast<int>(state[0])][action.index()];
  if (move.next != end) state[0] = move.next;
  const double noise = reward_noise_ == 0 ? 0 : reward_noise_ * random.normal();
  return {.reward = move.mean_reward + noise, .terminated = move.next == end};
}

void Tabular::observe(std::span<const double> /*state*/, std::span<Real> observation) const {
  observation[0] = 1;
}

Tabular one_state() { return {"OneState", {{{Tabular::end, 0}, {0, 1}}}}; }

Tabular short_corridor() {
  return {"ShortCorridor",
          {{{0, -1}, {1, -1}},  // At the wall, left goes nowhere.
           {{2, -1}, {0, -1}},  // Swapped.
           {{1, -1}, {Tabular::end, -1}}}};
}

Tabular bandit(Random random) {
  std::vector<Tabular::Move> arms(10);
  for (Tabular::Move& arm : arms) arm = {Tabular::end, 4 + random.normal()};
  return {"Bandit", {arms}, 1, 1};
}

}  // namespace tapewalk
