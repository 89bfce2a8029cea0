// Lesson 7: baselines. One change from lesson 6: a learned V(s) is taken from each step's return.
// The library's compute_returns now does what reward_to_go() did there.

#include "apps/lessons/lesson.hpp"
#include "lab/lab.hpp"

using namespace tapewalk;

Curve train(Random random, bool with_baseline) {
  const CartPole cartpole;
  Collector collector(cartpole, 1, random.stream(0));
  Policy policy(cartpole.spec(),
                std::make_shared<Sequential>(mlp({4, 32, 2}, Activation::tanh, random)));
  Sequential critic = mlp({4, 32, 1}, Activation::tanh, random);
  Adam adam(policy.parameters(), 2e-3);
  Adam critic_adam(critic.parameters(), 3e-2);
  Batch batch;
  Tape tape;
  Curve curve;
  while (collector.steps_taken < 60'000) {
    collector.collect_episodes(policy, {.episodes = 1}, batch);
    log_returns(batch, curve);
    compute_returns(batch, Returns::to_go, 0.99);

    tape.reset();
    const Var observations = tape.constant(batch.observations);
    const Var returns = tape.constant(batch.returns);
    const Var values = reshape(critic(observations), returns.shape());
    const Var advantages = with_baseline ? returns - detach(values) : returns;
    const Categorical choice(policy(observations));
    adam.step(tape.backward(-sum(choice.log_prob(batch.actions) * advantages)));
    critic_adam.step(tape.backward(mse_loss(values, returns)));
  }
  return curve;
}

// Freezes a policy whose true gradient is known, and scores the same episodes both ways.
void measure(Lesson& lesson) {
  const Tabular corridor = short_corridor();
  Policy policy = uniform_policy(corridor);
  const ValueFunction values = fit_values(corridor, policy, Returns::to_go, Random(1));
  const Study study =
      study_estimators(corridor, policy,
                       {reinforce_estimator(Returns::to_go, Baseline::none),
                        reinforce_estimator(Returns::to_go, Baseline::value, values)},
                       200'000, Random(2));
  fmt::print("exact gradient {:.2f}\n", study.truth.mean[0]);
  for (const Measurement& each : study.measurements) {
    fmt::print("{:<14} {:.2f} +- {:.2f}, variance {:.0f}\n", each.name, each.mean[0],
               each.standard_error[0], each.variance);
  }
  lesson.claim(!study.measurements[1].is_biased, "the baseline adds no bias");
  lesson.claim(study.measurements[1].variance < 0.7 * study.measurements[0].variance,
               "and it cuts the variance\n");
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  measure(lesson);
  const Result without = over_seeds("no baseline", 20, [](Random r) { return train(r, false); });
  const Result with = over_seeds("learned V(s)", 20, [](Random r) { return train(r, true); });
  lesson.claim(with.curve.at(40'000) > without.curve.at(40'000),
               "after 40,000 steps the baseline is ahead");
  lesson.save("baselines.svg",
              learning_chart("With and without a baseline", {without.curve, with.curve}));
  return lesson.status();
}
