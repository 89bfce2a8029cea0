// Advantage actor-critic: REINFORCE in which the critic is more than a baseline. It also stands in
// for the rewards that have not been seen yet, which trades variance for bias, and lets a batch be
// a few steps of episodes that are still going on.

#include "rl/learner.hpp"

namespace tapewalk {
namespace {

class A2c : public Learner {
 public:
  using Options = RolloutOptions;

  A2c(Job& run, const Options& options) : Learner(run), options_(options), critic_(run) {}

  void update(Batch& batch, Metrics& metrics) override {
    critic_.estimate_advantages(batch, options_.lambda, metrics);
    normalize_advantages(batch);
    side_by_side([&] { improve_policy(batch, metrics); }, [&] { critic_.fit(batch, metrics); });
  }

  void visit(Archive& state) override { critic_.visit(state); }

 private:
  void improve_policy(const Batch& batch, Metrics& metrics) {
    tape.reset();
    const Var loss = -shards.mean(tape, {0, batch.size()}, [&](const Shard& shard) {
      const auto [log_prob, entropy] = policy.score(shard, batch);
      return mean(with_entropy_bonus(log_prob * shard.of(batch.advantages), entropy, shard));
    });
    const double norm = optimizer->step(tape.backward(loss), job.max_gradient_norm());

    metrics.add("policy_loss", loss.item());
    metrics.add("gradient_norm", norm);
    metrics.add(shards.logged);
  }

  const Options options_;
  Critic critic_;
};

}  // namespace

constinit const Algorithm Algorithm::a2c = Algorithm::of<A2c>(
    "a2c", "A2C", "critic_lr=1e-2 entropy_bonus=auto envs=4 rollout=128 lambda=0.98");

}  // namespace tapewalk
