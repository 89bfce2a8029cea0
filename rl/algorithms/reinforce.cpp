// REINFORCE. The gradient of the expected return is the expectation, over episodes, of
//
//   sum_t (G_t - b_t) grad log pi(a_t | s_t)
//
// where G_t is the return that step t is credited with, and b_t is a baseline.

#include "rl/baselines.hpp"
#include "rl/learner.hpp"

namespace tapewalk {
namespace {

class Reinforce : public Learner {
 public:
  struct Options {
    Returns returns = Returns::to_go;
    bool discount_steps = false;
    std::string baseline = "none";
    Baseline::Maker make_baseline;
    std::int64_t batch_episodes = 1, batch_steps = 0;
    double lambda = 1;

    void visit(Plan& plan);
  };

  Reinforce(Job& run, const Options& options)
      : Learner(run), options_(options), baseline_(options.make_baseline(run)) {}

  void update(Batch& batch, Metrics& metrics) override {
    compute_returns(batch, options_.returns, settings.gamma);
    baseline_->subtract(batch, options_.returns);
    if (options_.lambda < 1) compute_episode_gae(batch, settings.gamma, options_.lambda);
    normalize_advantages(batch);
    if (options_.discount_steps) discount_steps(batch.advantages, batch.endings, settings.gamma);

    // The advantages are constants on the tape, so the gain has the gradient above. Its sum over an
    // episode is its mean over all steps, times the mean length of an episode.
    tape.reset();
    const Var gain = shards.mean(tape, {0, batch.size()}, [&](const Shard& shard) {
      const auto [log_prob, entropy] = policy.score(shard, batch);
      return mean(with_entropy_bonus(log_prob * shard.of(batch.advantages), entropy, shard));
    });
    const Var loss = gain * (-1.0 * batch.size() / batch.finished.size());
    const double norm = optimizer->step(tape.backward(loss), job.max_gradient_norm());

    metrics.add("policy_loss", loss.item());
    metrics.add("gradient_norm", norm);
    metrics.add(shards.logged);
    baseline_->learn(batch, metrics);
  }

  void visit(Archive& state) override { baseline_->visit(state); }

 private:
  const Options options_;
  const std::unique_ptr<BaselineModel> baseline_;
};

void Reinforce::Options::visit(Plan& plan) {
  plan.choice("returns", returns, returns_names,
              "Weigh a step by its episode's return, or by the rewards from it on");
  plan.truth("discount_steps", discount_steps, "Also weigh step t by gamma^t, as the textbook does")
      .needs(plan.settings.gamma < 1, "a --gamma below 1");
  make_baseline = plan.choose(
      "baseline", baseline, plan.parts.baselines,
      "Subtract the mean of earlier batches, of the other episodes, or a learned value");
  plan.one_of(
      {{"batch_episodes", batch_episodes, 1e6, "Episodes in a batch"},
       {"batch_steps", batch_steps, 4e6, "Or whole episodes up to at least so many steps"}});
  const bool has_values = plan["critic_lr"].no_effect.empty() && returns == Returns::to_go;
  plan.number("lambda", lambda, {0, 1}, "GAE's lambda; 1 gives the measured returns")
      .needs(has_values, "--baseline value and --returns to-go");
  if (!has_values) lambda = 1;

  // Episodes can only be judged against each other if there are two.
  const bool is_centred = plan.settings.centres_advantages();
  const bool leaves_one_out = baseline == Baseline::leave_one_out.name;
  plan.forbid(batch_episodes == 1 && leaves_one_out,
              "--baseline leave-one-out needs other episodes: set --batch-episodes to 2 or more");
  plan.forbid(batch_episodes == 1 && is_centred && returns == Returns::total,
              "--returns total gives every step of an episode one weight, which "
              "--normalize-advantages turns into 0. Turn that off, or raise --batch-episodes");
  const int least = is_centred || leaves_one_out ? 2 : 1;
  plan.sampling.quota = {batch_steps > 0 ? least : static_cast<int>(batch_episodes),
                         static_cast<int>(batch_steps)};
}

}  // namespace

constinit const Algorithm Algorithm::reinforce = Algorithm::of<Reinforce>(
    "reinforce", "REINFORCE", "hidden=32 lr=1e-2 baseline=value-and-time batch_steps=800");

}  // namespace tapewalk
