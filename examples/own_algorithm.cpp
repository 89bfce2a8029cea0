// An algorithm of your own, with the whole tapewalk command around it:
//   build/bin/example_own_algorithm compare --vary algo=ppo,kl-penalty --env Acrobot-v1
//
// It is PPO with a penalty in place of the clip: gain = ratio A - beta KL(pi_old || pi). After each
// batch beta doubles if the policy moved too far, and halves if it moved too little.

#include "apps/command/command_line.hpp"
#include "rl/learner.hpp"

using namespace tapewalk;

class KlPenalty : public Learner {
 public:
  struct Options : RolloutOptions {
    int epochs = 4, minibatch = 256;
    double target_kl = 0.01;

    void visit(Plan& plan) {
      RolloutOptions::visit(plan);
      plan.number("epochs", epochs, {1, 1000}, "Passes over each batch");
      plan.number("minibatch", minibatch, {1, 1e6}, "Steps in a minibatch");
      plan.number("target_kl", target_kl, Range::above(0, 10), "How far an update should move");
    }
  };

  KlPenalty(Job& run, const Options& options) : Learner(run), options_(options), critic_(run) {}

  void update(Batch& batch, Metrics& metrics) override {
    critic_.estimate_advantages(batch, options_.lambda, metrics);
    normalize_advantages(batch);
    side_by_side([&] { improve_policy(batch, metrics); },
                 [&] { critic_.fit(batch, metrics, options_.epochs, options_.minibatch); });

    metrics.add("beta", beta_);
    if (metrics["kl"] > options_.target_kl * 1.5) beta_ = std::min(beta_ * 2, 1e4);
    if (metrics["kl"] < options_.target_kl / 1.5) beta_ = std::max(beta_ / 2, 1e-4);
  }

  void visit(Archive& state) override {
    critic_.visit(state);
    state("beta", beta_);
  }

 private:
  void improve_policy(Batch& batch, Metrics& metrics) {
    compute_old_log_probs(batch);
    for (int epoch = 0; epoch < options_.epochs; ++epoch) {
      for (const Rows rows : minibatches(batch.size(), options_.minibatch, random)) {
        tape.reset();
        const Var loss = -shards.mean(tape, rows, [&](const Shard& shard) {
          const Var outputs = policy.outputs(shard, batch);
          const auto [log_prob, entropy] = policy.score(outputs, shard.of(batch.actions));
          const Var ratio = exp(log_prob - shard.of(batch.log_probs));
          const Var kl = policy.kl(shard, batch, outputs);
          shard.log("kl", kl);
          const Var gain = ratio * shard.of(batch.advantages) - beta_ * kl;
          return mean(with_entropy_bonus(gain, entropy, shard));
        });
        metrics.add("gradient_norm", optimizer->step(tape.backward(loss), job.max_gradient_norm()));
        metrics.add("policy_loss", loss.item());
        metrics.add(shards.logged);
      }
    }
  }

  const Options options_;
  Critic critic_;
  double beta_ = 1;
};

int main(int argc, char** argv) {
  const Algorithm kl_penalty = Algorithm::of<KlPenalty>("kl-penalty", "PPO with a KL penalty",
                                                        "steps=491520 envs=16 rollout=128");
  return command_line(argc, argv, {.algorithms = {kl_penalty}});
}
