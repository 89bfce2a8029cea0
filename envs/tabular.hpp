#pragma once

#include <vector>

#include "envs/environment.hpp"

namespace tapewalk {

// A problem small enough to write down as a table, and so to solve exactly. The policy is blind: it
// sees the number 1 in every state, and can only learn how often to take each action.
class Tabular : public Environment {
 public:
  static constexpr int end = -1;
  struct Move {
    int next;  // A state, or `end`.
    double mean_reward;
  };
  using Table = std::vector<std::vector<Move>>;  // [state][action]; episodes start in state 0.

  Tabular(const std::string& name, Table table, double reward_noise = 0, int time_limit = 1000);

  void reset(State state, Random& random) const override;
  Outcome step(State state, Action action, Random& random) const override;
  void observe(std::span<const double> state, std::span<Real> observation) const override;

  const Table& table() const { return table_; }

 private:
  Table table_;
  double reward_noise_;
};

// Stop (0), or go on for a reward of 1 (1). Going on with probability q is worth q / (1 - q).
Tabular one_state();

// Sutton and Barto's example 13.1: three cells before the goal, left (0) or right (1), each step
// costs 1, and in the middle cell the two actions are swapped.
Tabular short_corridor();

// Sutton and Barto's section 2.8: one pull of one of ten arms. The arms' means are drawn from
// N(4, 1), and a pull adds noise of variance 1.
Tabular bandit(Random random = Random(0));

}  // namespace tapewalk
