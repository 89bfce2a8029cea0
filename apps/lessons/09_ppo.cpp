// Lesson 9: PPO. One new idea since lesson 8: each batch is learned from many times, under a clip.
// The task is now Pendulum, whose action is a number, so the policy is a Gaussian. The library's
// compute_gae now does what advantages_of() did there.

#include "apps/lessons/lesson.hpp"

using namespace tapewalk;

Var clipped_gain(Var log_prob, Var old_log_prob, Var advantages, Real clip) {
  const Var ratio = exp(log_prob - old_log_prob);
  return mean(minimum(ratio * advantages, clamp(ratio, 1 - clip, 1 + clip) * advantages));
}

Curve train(Random random, int passes, Real clip) {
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
    const Gaussian bell(policy(tape.constant(batch.observations)), tape.parameter(*policy.log_std));
    return bell.log_prob(batch.actions);
  };
  while (collector.steps_taken < 100'000) {
    collector.collect_rollout(policy, 200, batch);
    log_returns(batch, curve);
    for (Real& reward : batch.rewards) reward /= 10;  // Keeps the critic's targets near 1.

    tape.reset();
    batch.baselines = values_of(batch.observations).tensor();
    batch.next_values = values_of(batch.next_observations).tensor();
    compute_gae(batch, 0.95, 0.9);
    normalize(batch.advantages);
    const Tensor old_log_prob = log_prob().tensor();

    for (int pass = 0; pass < passes; ++pass) {
      tape.reset();
      const Var gain = clipped_gain(log_prob(), tape.constant(old_log_prob),
                                    tape.constant(batch.advantages), clip);
      adam.step(tape.backward(-gain));
      critic_adam.step(
          tape.backward(mse_loss(values_of(batch.observations), tape.constant(batch.returns))));
    }
  }
  return curve;
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  const Result once = over_seeds("1 pass", 10, [](Random r) { return train(r, 1, 0.2); });
  const Result unclipped =
      over_seeds("15 passes, no clip", 10, [](Random r) { return train(r, 15, infinity); });
  const Result clipped =
      over_seeds("15 passes, clip 0.2", 10, [](Random r) { return train(r, 15, 0.2); });
  lesson.claim(clipped.score > once.score + 100, "more passes get more out of the same steps");
  lesson.claim(clipped.score > unclipped.score, "and the clip makes them safe");
  lesson.save("ppo.svg",
              learning_chart("PPO on Pendulum", {once.curve, unclipped.curve, clipped.curve}));
  return lesson.status();
}
