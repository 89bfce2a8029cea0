// Trust region policy optimization: the largest gain within a limit on how far the policy moves,
//
//   maximize mean(ratio A)   subject to   mean KL(pi_old || pi) <= max_kl
//
// Near the old policy the gain is g . x for a step x, and the KL is x F x / 2, where F is the
// Fisher matrix. So the best step is along the natural gradient F^-1 g, as far as the limit allows.
// Both are only approximations, so a line search shortens the step until it keeps its promises.

#include "rl/learner.hpp"
#include "rl/natural_gradient.hpp"

namespace tapewalk {
namespace {

class Trpo : public Learner {
 public:
  struct Options : RolloutOptions {
    double max_kl = 0.01, damping = 0.1;
    int cg_steps = 10, fisher_rows = 512, epochs = 4, minibatch = 128;

    void visit(Plan& plan) {
      RolloutOptions::visit(plan);
      plan.number("max_kl", max_kl, Range::above(0, 10), "The trust region: the KL of one step");
      plan.number("damping", damping, {0, 1000}, "Added to the Fisher matrix's diagonal");
      plan.number("cg_steps", cg_steps, {1, 1000}, "Iterations of conjugate gradients");
      plan.number("fisher_rows", fisher_rows, {1, 1 << 22},
                  "Estimate the Fisher matrix from at most this many steps of a batch");
      plan.number("epochs", epochs, {1, 1000}, "The critic's passes over each batch");
      visit_minibatch(plan, minibatch, std::int64_t{envs} * rollout);
      plan["lr"].needs(plan.settings.critic_lr == 0,
                       "no --critic-lr, since only the critic has a rate");
    }
  };

  Trpo(Job& run, const Options& options) : Learner(run), options_(options), critic_(run) {}

  void update(Batch& batch, Metrics& metrics) override {
    critic_.estimate_advantages(batch, options_.lambda, metrics);
    normalize_advantages(batch);
    side_by_side([&] { improve_policy(batch, metrics); },
                 [&] { critic_.fit(batch, metrics, options_.epochs, options_.minibatch); });
  }

  void visit(Archive& state) override { critic_.visit(state); }

 private:
  Var gain_on(const Batch& batch) {
    tape.reset();
    return shards.mean(tape, {0, batch.size()}, [&](const Shard& shard) {
      const Var outputs = policy.outputs(shard, batch);
      const auto [log_prob, entropy] = policy.score(outputs, shard.of(batch.actions));
      const Var ratio = exp(log_prob - shard.of(batch.log_probs));
      shard.log("kl", policy.kl(shard, batch, outputs));
      return mean(with_entropy_bonus(ratio * shard.of(batch.advantages), entropy, shard));
    });
  }

  void improve_policy(Batch& batch, Metrics& metrics) {
    const std::vector<NamedParameter> parameters = policy.parameters();
    compute_old_log_probs(batch);
    const Var gain = gain_on(batch);
    const double old_gain = gain.item();
    const Direction gradient = direction_of(tape.backward(gain), parameters);
    const double norm = std::sqrt(dot(gradient, gradient));
    require(std::isfinite(norm), "the policy's gradient is NaN or infinite");
    metrics.add("policy_loss", -old_gain);
    metrics.add("entropy", shards.logged["entropy"]);
    metrics.add("gradient_norm", norm);

    const Rows rows = minibatches(batch.size(), options_.fisher_rows, random)[0];
    const auto times_fisher = [&](const Direction& v) -> Direction {
      return fisher_product(policy, batch, rows, v, shards) + options_.damping * v;
    };
    const double max_kl = job.annealing * options_.max_kl;
    Direction step =
        conjugate_gradients(times_fisher, gradient / (norm > 0 ? norm : 1), options_.cg_steps);
    const double curvature = dot(step, times_fisher(step));
    step *= curvature > 0 ? std::sqrt(2 * max_kl / curvature) : 0;

    double fraction = 1;
    for (int tries = 0; tries < 10 && curvature > 0; ++tries, fraction *= 0.7) {
      const Direction tried = fraction * step;
      move_along(tried, parameters);
      if (gain_on(batch).item() > old_gain && shards.logged["kl"] <= max_kl) {
        metrics.add("kl", shards.logged["kl"]);
        return metrics.add("step_fraction", fraction);
      }
      move_along(-tried, parameters);
    }
    metrics.add("kl", 0);
    metrics.add("step_fraction", 0);
  }

  const Options options_;
  Critic critic_;
};

}  // namespace

constinit const Algorithm Algorithm::trpo = Algorithm::of<Trpo>(
    "trpo", "TRPO", "steps=983040 entropy_bonus=auto envs=16 rollout=256 minibatch=256");

}  // namespace tapewalk
