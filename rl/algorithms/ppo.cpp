// Proximal policy optimization: A2C that takes many steps on each batch, but gains nothing by
// moving far from the policy that acted. clipped_gain.hpp has the formula.

#include "rl/clipped_gain.hpp"
#include "rl/learner.hpp"

namespace tapewalk {
namespace {

class Ppo : public Learner {
 public:
  struct Options : RolloutOptions {
    int epochs = 4, minibatch = 128;
    double clip = 0.2, target_kl = 0;

    void visit(Plan& plan) {
      RolloutOptions::visit(plan);
      plan.number("epochs", epochs, {1, 1000}, "Passes over each batch");
      visit_minibatch(plan, minibatch, std::int64_t{envs} * rollout);
      plan.number("clip", clip, Range::above(0, 10), "How far from 1 the ratio is rewarded");
      plan.number("target_kl", target_kl, {0, 1000},
                  "Leave a batch once the policy's KL is 1.5 times this; 0 for never");
    }
  };

  Ppo(Job& run, const Options& options) : Learner(run), options_(options), critic_(run) {}

  void update(Batch& batch, Metrics& metrics) override {
    critic_.estimate_advantages(batch, options_.lambda, metrics);
    normalize_advantages(batch);
    side_by_side([&] { improve_policy(batch, metrics); },
                 [&] { critic_.fit(batch, metrics, options_.epochs, options_.minibatch); });
  }

  void visit(Archive& state) override { critic_.visit(state); }

 private:
  void improve_policy(Batch& batch, Metrics& metrics) {
    compute_old_log_probs(batch);
    for (int epoch = 0; epoch < options_.epochs; ++epoch) {
      for (const Rows rows : minibatches(batch.size(), options_.minibatch, random)) {
        tape.reset();
        const Var loss = -shards.mean(tape, rows, [&](const Shard& shard) {
          const auto [log_prob, entropy] = policy.score(shard, batch);
          const Var log_ratio = log_prob - shard.of(batch.log_probs);
          const Var gain =
              clipped_gain(log_ratio, shard.of(batch.advantages), options_.clip, shard);
          return mean(with_entropy_bonus(gain, entropy, shard));
        });
        metrics.add("policy_loss", loss.item(), rows.count);
        metrics.add(shards.logged);
        if (options_.target_kl > 0 && shards.logged["kl"] > 1.5 * options_.target_kl) return;

        metrics.add("gradient_norm", optimizer->step(tape.backward(loss), job.max_gradient_norm()));
      }
    }
  }

  const Options options_;
  Critic critic_;
};

}  // namespace

constinit const Algorithm Algorithm::ppo = Algorithm::of<Ppo>(
    "ppo", "PPO", "steps=983040 entropy_bonus=auto envs=16 rollout=256 epochs=4 minibatch=512");

}  // namespace tapewalk
