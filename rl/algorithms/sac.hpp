#pragma once

// Soft actor-critic: TD3 with a policy that is random, and is paid for staying so. The critics
// learn toward
//
//   y = r + gamma (min(Q_1 target, Q_2 target)(s', a') - alpha log pi(a' | s')),   a' ~ pi(. | s')
//
// and the policy lowers  mean(alpha log pi(a | s) - min(Q_1, Q_2)(s, a)),  with a ~ pi(. | s).
// Its own noise smooths the target, so it needs neither a slow copy of itself nor a delay. The
// temperature alpha is learned too: it rises while the entropy is below a target, and falls above.

#include <numbers>

#include "autograd/formula.hpp"
#include "base/parallel.hpp"
#include "rl/actor.hpp"
#include "rl/exploration.hpp"
#include "rl/replay_buffer.hpp"
#include "rl/twin_critics.hpp"

namespace tapewalk {

struct SacOptions {
  double gamma = 0.99;
  double tau = 0.005;           // How far each target network follows, after each step.
  double target_entropy = -1;   // For each number of an action, which runs from -1 to 1.
  bool improves_policy = true;  // If not, only the critics learn.
};

struct SquashedDraw {
  Var actions;    // [rows, n]
  Var log_probs;  // [rows]
};

// a = tanh(u), with u = mean + std noise. The noise is a constant, so the gradient flows through a
// into the mean and the std. Squashing divides u's density by da/du = 1 - tanh(u)^2, whose log is
// written as 2 (log 2 - u - softplus(-2 u)): that stays right where tanh(u) has rounded to 1.
inline SquashedDraw squashed_draw(Var outputs, Var noise) {
  const auto squash = [](auto mean, auto output, auto z) {
    const auto log_std =
        clamp(output, SquashedGaussian::least_log_std, SquashedGaussian::most_log_std);
    const auto u = mean + exp(log_std) * z;
    const auto log_density = -0.5 * square(z) - log_std - 0.5 * std::log(2 * std::numbers::pi);
    const auto log_slope = 2 * (std::numbers::ln2 - u - softplus(-2 * u));
    return std::pair(tanh(u), log_density - log_slope);
  };
  const auto [actions, log_probs] = formula("squash", squash, Chunks<2>{outputs}, noise);
  return {actions, sum(log_probs, 1)};
}

// Its logarithm is what is learned, so that it stays above 0.
struct Temperature {
  Temperature(double first, double rate)
      : log_alpha(Tensor::full({}, std::log(first))), adam({{"log_alpha", &log_alpha}}, rate) {}

  double alpha() const { return std::exp(log_alpha.value()[0]); }
  void adjust(Tape& tape, double entropy, double target) {
    adam.step(tape.backward(tape.parameter(log_alpha) * (entropy - target)));
  }

  Parameter log_alpha;
  Adam adam;
};

inline void sac_update(Actor& actor, TwinCritics& critics, Temperature& temperature,
                       const Transitions& steps, const SacOptions& options, Metrics& metrics) {
  Tape& tape = actor.tape;
  Tape& ahead = critics.tape;  // For y, which needs no gradient.
  tape.reset();
  ahead.reset();
  const Var next_observations = ahead.constant(steps.next_observations);
  const Var observations = tape.constant(steps.observations);
  const Var next_noise = normal_noise(ahead, steps.actions.shape(), actor.random);
  const Var noise = normal_noise(tape, steps.actions.shape(), actor.random);
  SquashedDraw now, next;
  side_by_side([&] { now = squashed_draw(actor.policy(observations), noise); },
               [&] { next = squashed_draw(actor.policy(next_observations), next_noise); });

  const double alpha = temperature.alpha();
  const Var future = critics.lower_target(next_observations, next.actions) - alpha * next.log_probs;
  const Var targets =
      ahead.constant(steps.rewards) + options.gamma * ahead.constant(steps.continues) * future;
  critics.fit(observations, tape.constant(steps.actions), targets, metrics, options.tau);
  if (!options.improves_policy) return;

  const Var loss = mean(alpha * now.log_probs - critics.lower(observations, now.actions));
  const double entropy = -mean(now.log_probs).item();
  metrics.add("policy_loss", loss.item());
  metrics.add("entropy", entropy);
  metrics.add("temperature", alpha);
  metrics.add("gradient_norm", actor.optimizer->step(tape.backward(loss), actor.max_gradient_norm));
  temperature.adjust(tape, entropy, options.target_entropy * noise.shape()[1]);
}

}  // namespace tapewalk
