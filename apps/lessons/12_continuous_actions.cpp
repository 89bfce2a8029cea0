// Lesson 12: continuous actions. One change from lesson 9: the action is a number, so the policy is
// a Gaussian.

#include "apps/lessons/lesson.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

// How the log-probability of an action depends on a Gaussian of mean 0 and standard deviation 1.
void slopes(Lesson& lesson) {
  bool agrees = true;
  for (const Real action : {-2.0, 0.5, 2.0}) {
    Tape tape;
    const Var mu = tape.variable(Tensor::zeros({1}));
    const Var log_std = tape.variable(Tensor::zeros({1}));
    const Gradients slope = tape.backward(Gaussian(mu, log_std).log_prob(Tensor::vector({action})));
    fmt::print("action {:4.1f}: slope {:5.2f} in the mean, {:5.2f} in log_std\n", action,
               slope[mu].item(), slope[log_std].item());
    agrees &= std::abs(slope[mu].item() - action) < 1e-5 &&
              std::abs(slope[log_std].item() - (action * action - 1)) < 1e-5;
  }
  lesson.claim(agrees, "they are z and z^2 - 1\n");
}

Curve train(Random random) {
  const Pendulum pendulum;
  Collector collector(pendulum, 3, random.stream(0));
  Policy policy(pendulum.spec(),
                std::make_shared<Sequential>(mlp({3, 32, 32, 1}, Activation::tanh, random)));
  Sequential critic = mlp({3, 32, 32, 1}, Activation::tanh, random);
  Adam adam(policy.parameters(), 3e-3);
  Adam critic_adam(critic.parameters(), 1e-2);
  Batch batch;
  Tape tape;
  Curve curve;
  const auto values_of = [&](const Tensor& observations) {
    return reshape(critic(tape.constant(observations)), {batch.size()});
  };
  const auto log_prob = [&] {
    const Var means = policy(tape.constant(batch.observations));
    return Gaussian(means, tape.parameter(*policy.log_std)).log_prob(batch.actions);
  };
  while (collector.steps_taken < 40'000) {
    collector.collect_rollout(policy, 200, batch);
    log_returns(batch, curve);
    for (Real& reward : batch.rewards) reward /= 10;  // Keeps the critic's targets small.

    tape.reset();
    batch.baselines = values_of(batch.observations).tensor();
    batch.next_values = values_of(batch.next_observations).tensor();
    compute_gae(batch, 0.95, 0.9);
    normalize(batch.advantages);
    const Tensor old_log_prob = log_prob().tensor();

    for (int epoch = 0; epoch < 15; ++epoch) {
      tape.reset();
      const Var advantages = tape.constant(batch.advantages);
      const Var ratio = exp(log_prob() - tape.constant(old_log_prob));
      const Var gain = mean(minimum(ratio * advantages, clamp(ratio, 0.8, 1.2) * advantages));
      adam.step(tape.backward(-gain));
      const Var values = values_of(batch.observations);
      critic_adam.step(tape.backward(mse_loss(values, tape.constant(batch.returns))));
    }
  }
  return curve;
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  slopes(lesson);
  const Result result = over_seeds("Gaussian PPO", 6, train);
  lesson.claim(result.score > -600, "the median run learns to swing the pendulum up");
  lesson.save("continuous-actions.svg", learning_chart("PPO on Pendulum", {result.curve}));
  return lesson.status();
}
