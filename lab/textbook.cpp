// From Sutton and Barto's "Reinforcement Learning: An Introduction", second edition.

#include <cmath>

#include "envs/envs.hpp"
#include "lab/exact.hpp"
#include "lab/experiments.hpp"
#include "lab/seeds.hpp"
#include "rl/algorithms/q_learning.hpp"
#include "rl/exploration.hpp"
#include "rl/rl.hpp"

namespace tapewalk {
namespace {

// The mean of many runs' results, at 1, 2, 3, ... It is averaged over `window` places to plot well.
Curve mean_curve(const std::string& name, const std::vector<Sample>& runs, int window) {
  Curve curve{name};
  for (int end = window; end <= std::ssize(runs[0]); end += window) {
    Sample values;
    for (const Sample& run : runs) {
      values.insert(values.end(), &run[end - window], &run[end - 1] + 1);
    }
    curve.x.push_back(end);
    curve.y.push_back(mean_of(values));
  }
  return curve;
}

// 500 bandits at once, a row of preferences for each. Returns the percentage that pull their best
// arm at each step. The baseline is the mean of a bandit's rewards, this step's included, as in the
// book's figure. That only shortens step t, by the factor 1 - 1/t.
Sample play_bandits(double step_size, bool with_baseline, Random random) {
  const int count = 500;
  std::vector<Tabular> bandits;
  std::vector<int> best_arms;
  for (int i = 0; i < count; ++i) {
    const auto& arms = bandits.emplace_back(bandit(random.stream(i))).table()[0];
    best_arms.push_back(std::ranges::max_element(arms, {}, &Tabular::Move::mean_reward) -
                        arms.begin());
  }
  Parameter preferences(Tensor::zeros({count, 10}));
  SGD sgd({{"preferences", &preferences}}, step_size);
  Sample baselines(count);
  Sample percent_best(1000);
  Tensor advantages = Tensor::zeros({count});
  Tape tape;
  for (int t = 0; t < std::ssize(percent_best); ++t) {
    tape.reset();
    const Categorical choice(tape.parameter(preferences));
    const Tensor arms = choice.sample(random);
    for (int i = 0; i < count; ++i) {
      double state = 0;
      const double reward = bandits[i].step({&state, 1}, {arms.row(i)}, random).reward;
      if (with_baseline) baselines[i] += (reward - baselines[i]) / (t + 1);
      advantages[i] = reward - baselines[i];
      percent_best[t] += arms[i] == best_arms[i] ? 100.0 / count : 0;
    }
    sgd.step(tape.backward(-sum(choice.log_prob(arms) * tape.constant(advantages))));
  }
  return percent_best;
}

constexpr int corridor_runs = 300;

// A step size that is too large can throw a run to a policy that never leaves the corridor, so
// episodes must be cut off somewhere, and the book does not say where. The longer they may be, the
// smaller the step size that this happens to: at 1,000 steps, one run in 250 even at 2^-13.
std::vector<int> walk(Simulation& corridor, std::span<const Real> preferences, int cut_off) {
  std::vector<int> actions;
  for (corridor.reset(); !corridor.is_over() && corridor.length < cut_off;) {
    corridor.step(actions.emplace_back(Categorical::pick(preferences, corridor.random)));
  }
  return actions;
}

// The book's REINFORCE, for many runs at once with a row of preferences each, from a policy that
// goes right 5% of the time. After an episode it takes a step of plain gradient ascent for each of
// its steps in turn, each at the weights that the one before left. The baseline is one learned
// number; a step size of 0 leaves it at 0. Returns the mean return of each of 1,000 episodes.
Sample walk_corridors(double step_size, double baseline_step_size, int cut_off,
                      const Random& random) {
  const Tabular problem = short_corridor();
  std::vector<Simulation> corridors = make_simulations(problem, corridor_runs, random);
  Parameter preferences(Tensor::zeros({corridor_runs, 2}));
  for (int i = 0; i < corridor_runs; ++i) preferences.edit().row(i)[0] = std::log(19.0);
  SGD sgd({{"preferences", &preferences}}, step_size);
  std::vector<std::vector<int>> episodes(corridor_runs);
  Sample baselines(corridor_runs);
  Tensor actions = Tensor::zeros({corridor_runs});
  Tensor advantages = actions;
  Tape tape;
  Sample mean_returns(1000);
  for (double& mean_return : mean_returns) {
    std::size_t longest = 0;
    for (int i = 0; i < corridor_runs; ++i) {
      episodes[i] = walk(corridors[i], preferences.value().row(i), cut_off);
      longest = std::max(longest, episodes[i].size());
      mean_return += corridors[i].total_reward / corridor_runs;
    }
    for (std::size_t t = 0; t < longest; ++t) {
      std::ranges::fill(advantages, 0);  // That leaves out the runs whose episode is over.
      for (int i = 0; i < corridor_runs; ++i) {
        if (t >= episodes[i].size()) continue;
        actions[i] = episodes[i][t];
        advantages[i] = corridors[i].total_reward + t - baselines[i];  // Each step before cost 1.
        baselines[i] += baseline_step_size * advantages[i];
      }
      tape.reset();
      const Categorical choice(tape.parameter(preferences));
      sgd.step(tape.backward(-sum(choice.log_prob(actions) * tape.constant(advantages))));
    }
  }
  return mean_returns;
}

struct CorridorMethod {
  std::string name;
  double step_size, baseline_step_size;
  const char* known;  // At episode 1,000.
};

Reproduction corridor_figure(const std::vector<CorridorMethod>& methods, int cut_off,
                             const Random& random) {
  Reproduction result{"episode", fmt::format("return, mean of {} runs", corridor_runs)};
  const std::vector<Sample> returns = for_each_seed(std::ssize(methods), [&](int i) {
    return walk_corridors(methods[i].step_size, methods[i].baseline_step_size, cut_off, random);
  });
  for (std::size_t i = 0; i < methods.size(); ++i) {
    const CorridorMethod& method = methods[i];
    const Curve& curve = result.curves.emplace_back(mean_curve(method.name, {returns[i]}, 10));
    for (const int episode : {200, 1000}) {
      result.figures.push_back({fmt::format("{}, at episode {}", method.name, episode),
                                curve.at(episode), episode == 1000 ? method.known : ""});
    }
  }
  Tape tape;
  const Real best = 2 - std::sqrt(2.0);
  const Var probabilities = tape.constant(Tensor({2}, {1 - best, best}));
  const double limit = expected_return(short_corridor(), probabilities).item();
  result.curves.push_back({"the best policy", {0, 1000}, {limit, limit}});
  result.figures.push_back({"exact return at P(right) = 0.586", limit, "-11.66"});
  return result;
}

int epsilon_greedy(std::span<const Real> values, Random& random) {
  const EpsilonGreedy greedy(ActionSpace::discrete(static_cast<int>(values.size())), 0.1);
  Real action = 0;
  greedy.sample(values, random, {&action, 1});
  return static_cast<int>(action);
}

// The return of each of 500 episodes.
Sample walk_the_cliff(bool is_sarsa, Random random) {
  const GridMdp cliff = cliff_walking();
  Simulation walk(cliff, random.stream(0));
  QTable q(cliff.spec().cells, 4);
  const TableOptions options{.rate = 0.5, .gamma = 1};
  Sample returns;
  for (; returns.size() < 500; walk.reset()) {
    for (int action = epsilon_greedy(q.row(cliff.start()), random); !walk.is_over();) {
      const int cell = static_cast<int>(walk.state[0]);
      const auto [reward, ending] = walk.step(action);
      const Transition step{cell, action, reward, static_cast<int>(walk.state[0]),
                            ending == Ending::terminated};
      if (!is_sarsa) q_learning_update(q, step, options);
      action = epsilon_greedy(q.row(step.next_cell), random);
      if (is_sarsa) sarsa_update(q, step, action, options);
    }
    returns.push_back(walk.total_reward);
  }
  return returns;
}

// From state A, right (1) ends with nothing. Left (0) leads to B, each of whose ten actions ends
// with a reward from N(-0.1, 1). For each of 300 episodes: 100 if it went left, and 0 if not.
Sample go_left_or_right(bool is_double, Random random) {
  constexpr int a = 0, b = 1, actions = 10;
  std::array<QTable, 2> q{QTable(2, actions), QTable(2, actions)};
  const auto choose = [&](int cell) {
    std::vector<Real> values(cell == a ? 2 : actions);
    for (int i = 0; i < std::ssize(values); ++i) values[i] = q[0].row(cell)[i] + q[1].row(cell)[i];
    return epsilon_greedy(values, random);
  };
  const auto learn = [&](const Transition& step) {
    const TableOptions options{.rate = 0.1, .gamma = 1};
    if (!is_double) return q_learning_update(q[0], step, options);
    const int which = random.below(2);
    return double_q_learning_update(q[which], q[1 - which], step, options);
  };
  Sample percent_left;
  while (percent_left.size() < 300) {
    const int action = choose(a);
    learn({a, action, 0, b, action == 1});
    if (action == 0) learn({b, choose(b), random.normal() - 0.1, b, true});
    percent_left.push_back(action == 0 ? 100 : 0);
  }
  return percent_left;
}

}  // namespace

Reproduction gradient_bandit(const Random& random) {
  struct Method {
    double step_size;
    bool with_baseline;
    const char* known;
  };
  Reproduction result{"step", "pulls of the best arm, %"};
  for (const Method& method : {Method{0.1, true, "86"}, Method{0.4, true, "74"},
                               Method{0.1, false, "49"}, Method{0.4, false, "27"}}) {
    const std::vector<Sample> groups = for_each_seed(8, [&](int i) {
      return play_bandits(method.step_size, method.with_baseline, random.stream(i));
    });
    const std::string name = fmt::format("step size {}, {} baseline", method.step_size,
                                         method.with_baseline ? "with" : "without");
    result.curves.push_back(mean_curve(name, groups, 5));
    result.figures.push_back(
        {name + ": % best at step 1,000", mean_curve(name, groups, 1).y.back(), method.known});
  }
  result.note = "4,000 runs, so each figure has a standard error of under 0.8.";
  return result;
}

Reproduction corridor_step_sizes(const Random& random) {
  Reproduction result = corridor_figure({{"step size 2^-12", 0x1p-12, 0, "levels off far lower"},
                                         {"step size 2^-13", 0x1p-13, 0, "the best of the three"},
                                         {"step size 2^-14", 0x1p-14, 0, "still rising"}},
                                        450, random);
  result.note =
      "As in the book, each step of an episode makes an update. At 2^-12, one long episode throws "
      "a few runs to a policy that always goes one way. They never recover. How far "
      "they pull the mean down depends on where episodes are cut off: here, after 450 steps.";
  return result;
}

Reproduction corridor_with_baseline(const Random& random) {
  Reproduction result =
      corridor_figure({{"with a baseline, step sizes 2^-9 and 2^-6", 0x1p-9, 0x1p-6, "near -11.66"},
                       {"without, step size 2^-13", 0x1p-13, 0, "rising towards -11.66"}},
                      250, random);
  result.note =
      "As in the book, each step of an episode makes an update. Episodes are cut off after 250 "
      "steps: longer ones ruin one run in 300 at the larger step size.";
  return result;
}

Reproduction cliff_walk(const Random& random) {
  Reproduction result{"episode", "return while learning"};
  for (const bool is_sarsa : {true, false}) {
    const std::string name = is_sarsa ? "SARSA" : "Q-learning";
    const std::vector<Sample> runs =
        for_each_seed(200, [&](int i) { return walk_the_cliff(is_sarsa, random.stream(i)); });
    Curve& curve = result.curves.emplace_back(mean_curve(name, runs, 10));
    for (double& value : curve.y) value = std::max(value, -100.0);
    result.figures.push_back({name + ": return in episodes 401 to 500",
                              mean_curve(name, runs, 100).y.back(),
                              is_sarsa ? "about -25" : "about -50"});
  }
  result.note =
      "200 runs with epsilon 0.1 and a step size of 0.5; the chart is cut off at -100. Q-learning "
      "learns the best path, along the edge, and falls off it while it explores. SARSA learns one "
      "that allows for that.";
  return result;
}

Reproduction maximization_bias(const Random& random) {
  Reproduction result{"episode", "left from A, %"};
  for (const bool is_double : {false, true}) {
    const std::string name = is_double ? "double Q-learning" : "Q-learning";
    const std::vector<Sample> runs =
        for_each_seed(10'000, [&](int i) { return go_left_or_right(is_double, random.stream(i)); });
    const Curve& curve = result.curves.emplace_back(mean_curve(name, runs, 1));
    result.figures.push_back({name + ": % left at its peak", std::ranges::max(curve.y),
                              is_double ? "about 50, at the start" : "far above 50"});
    result.figures.push_back({name + ": % left in episode 300", curve.y.back(),
                              is_double ? "near the best, 5" : "about 5 above the best"});
  }
  result.note =
      "10,000 runs with epsilon 0.1 and a step size of 0.1. Left is worth -0.1, but the largest of "
      "B's noisy values is above 0. The book gives B \"many\" actions, and here it has ten.";
  return result;
}

}  // namespace tapewalk
