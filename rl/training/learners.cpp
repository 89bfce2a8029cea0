// What joins each of our algorithms to the Trainer: its settings, their ranges, and its defaults.

#include "rl/algorithms/a2c.hpp"
#include "rl/algorithms/grpo.hpp"
#include "rl/algorithms/ppo.hpp"
#include "rl/algorithms/reinforce.hpp"
#include "rl/algorithms/trpo.hpp"
#include "rl/learner.hpp"

namespace tapewalk {
namespace {

struct ReinforceLearner : Learner {
  struct Options : ReinforceOptions {
    std::string baseline = "none";
    Baseline::Maker make_baseline;
    std::int64_t batch_episodes = 1, batch_steps = 0;

    void visit(Plan& plan);
  };

  ReinforceLearner(Job& run, const Options& chosen)
      : Learner(run), options(chosen), baseline(chosen.make_baseline(run)) {}
  void update(Batch& batch, Metrics& metrics) override {
    reinforce_update(*this, *baseline, batch, options, metrics);
  }
  void visit(Archive& state) override { baseline->visit(state); }

  const Options options;
  const std::unique_ptr<BaselineModel> baseline;
};

void ReinforceLearner::Options::visit(Plan& plan) {
  plan.allows_memory = true;
  gamma = plan.settings.gamma;
  plan.choice("returns", returns, returns_names,
              "Weigh a step by its episode's return, or by the rewards from it on");
  plan.truth("discount_steps", discount_steps, "Also weigh step t by gamma^t, as the textbook does")
      .needs(gamma < 1, "a --gamma below 1");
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
  const bool is_centred = plan.settings.normalize_advantages != Normalize::no;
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

// Declares the rollouts of A2C, PPO or TRPO, and returns how many rows they make.
std::int64_t visit_rollouts(Plan& plan, double& lambda) {
  RolloutOptions rollouts;
  rollouts.visit(plan);
  lambda = rollouts.lambda;
  return std::int64_t{rollouts.envs} * rollouts.rollout;
}

// Those three differ only in their options, which also call the update.
template <class Method>
struct CriticLearner : Learner {
  using Options = Method;

  CriticLearner(Job& run, const Method& chosen) : Learner(run), critic(run), method(chosen) {}
  void update(Batch& batch, Metrics& metrics) override {
    method.update(*this, critic, batch, metrics);
  }
  void visit(Archive& state) override { critic.visit(state); }

  Critic critic;
  const Method method;
};

struct A2cMethod : A2cOptions {
  void visit(Plan& plan) {
    plan.allows_memory = true;
    visit_rollouts(plan, lambda);
  }
  void update(Learner& actor, Critic& critic, Batch& batch, Metrics& metrics) const {
    a2c_update(actor, critic, batch, *this, metrics);
  }
};

struct PpoMethod : PpoOptions {
  void visit(Plan& plan) {
    plan.allows_memory = true;
    const std::int64_t rows = visit_rollouts(plan, lambda);
    plan.number("epochs", epochs, {1, 1000}, "Passes over each batch");
    visit_minibatch(plan, minibatch, rows);
    plan.number("clip", clip, Range::above(0, 10), "How far from 1 the ratio is rewarded");
    plan.number("target_kl", target_kl, {0, 1000},
                "Leave a batch once the policy's KL is 1.5 times this; 0 for never");
  }
  void update(Learner& actor, Critic& critic, Batch& batch, Metrics& metrics) const {
    ppo_update(actor, critic, batch, *this, metrics);
  }
};

struct TrpoMethod : TrpoOptions {
  void visit(Plan& plan) {
    const std::int64_t rows = visit_rollouts(plan, lambda);
    plan.number("max_kl", max_kl, Range::above(0, 10), "The trust region: the KL of one step");
    plan.number("damping", damping, {0, 1000}, "Added to the Fisher matrix's diagonal");
    plan.number("cg_steps", cg_steps, {1, 1000}, "Iterations of conjugate gradients");
    plan.number("fisher_rows", fisher_rows, {1, 1 << 22},
                "Estimate the Fisher matrix from at most this many steps of a batch");
    plan.number("epochs", epochs, {1, 1000}, "The critic's passes over each batch");
    visit_minibatch(plan, minibatch, rows);
    plan["lr"].needs(plan.settings.critic_lr == 0,
                     "no --critic-lr, since only the critic has a rate");
  }
  void update(Learner& actor, Critic& critic, Batch& batch, Metrics& metrics) const {
    TrpoOptions annealed = *this;
    annealed.max_kl *= actor.job.annealing;
    trpo_update(actor, critic, batch, annealed, metrics);
  }
};

struct GrpoLearner : Learner {
  struct Options : GrpoOptions {
    int groups = 4, batch_steps = 0;
    GroupAdvantages advantages;

    void visit(Plan& plan) {
      gamma = plan.settings.gamma;
      plan.number("groups", groups, {1, 16384}, "Groups of episodes in a batch");
      plan.number("batch_steps", batch_steps, {0, 4e6},
                  "More groups, up to at least so many steps");
      visit_groups(plan, advantages);
      plan.number("epochs", epochs, {1, 1000}, "Passes over each batch");
      plan.number("minibatches", minibatches, {1, 65536}, "Gradient steps in each pass");
      plan.number("clip", clip, Range::above(0, 10), "How far from 1 the ratio is rewarded");
      plan.without_critic();
      plan.sampling.quota = {
          .episodes = groups * advantages.size, .steps = batch_steps, .group = advantages.size};
    }
  };

  GrpoLearner(Job& run, Options chosen) : Learner(run), options(std::move(chosen)) {}
  void update(Batch& batch, Metrics& metrics) override {
    grpo_update(*this, options.advantages, batch, options, metrics);
  }

  Options options;
};

}  // namespace

constinit const Algorithm Algorithm::reinforce = Algorithm::of<ReinforceLearner>(
    "reinforce", "REINFORCE", "hidden=32 lr=1e-2 baseline=value-and-time batch_steps=800");

constinit const Algorithm Algorithm::a2c = Algorithm::of<CriticLearner<A2cMethod>>(
    "a2c", "A2C", "critic_lr=1e-2 entropy_bonus=auto envs=4 rollout=128 lambda=0.98");

constinit const Algorithm Algorithm::ppo = Algorithm::of<CriticLearner<PpoMethod>>(
    "ppo", "PPO", "steps=983040 entropy_bonus=auto envs=16 rollout=256 epochs=4 minibatch=512");

constinit const Algorithm Algorithm::trpo = Algorithm::of<CriticLearner<TrpoMethod>>(
    "trpo", "TRPO", "steps=983040 entropy_bonus=auto envs=16 rollout=256 minibatch=256");

// Dividing by a group's own standard deviation shrinks rare, large returns, which can change which
// policy is best. So on a task that we do not know, it is off.
constinit const Algorithm Algorithm::grpo =
    Algorithm::of<GrpoLearner>("grpo", "GRPO",
                               "steps=2e6 hidden=32 lr=5e-3 batch_steps=4000 gamma=1 "
                               "normalize_advantages=false divide_by_std=false");

}  // namespace tapewalk
