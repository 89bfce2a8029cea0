// Group relative policy optimization: PPO with no critic. It plays a group of episodes from one
// start state, and each is judged against the rest of its group, which says what could be expected
// from that state. Every step of an episode gets the episode's advantage; groups.cpp has the
// formula.

#include "rl/clipped_gain.hpp"
#include "rl/groups.hpp"
#include "rl/learner.hpp"

namespace tapewalk {
namespace {

class Grpo : public Learner {
 public:
  struct Options {
    int groups = 4, batch_steps = 0;
    GroupAdvantages advantages;
    int epochs = 2, minibatches = 2;
    double clip = 0.2;

    void visit(Plan& plan) {
      plan.number("groups", groups, {1, 16384}, "Groups of episodes in a batch");
      plan.number("batch_steps", batch_steps, {0, 4e6},
                  "More groups, up to at least so many steps");
      advantages.visit(plan);
      plan.number("epochs", epochs, {1, 1000}, "Passes over each batch");
      plan.number("minibatches", minibatches, {1, 65536}, "Gradient steps in each pass");
      plan.number("clip", clip, Range::above(0, 10), "How far from 1 the ratio is rewarded");
      plan.without_critic();
      plan.sampling.quota = {
          .episodes = groups * advantages.size, .steps = batch_steps, .group = advantages.size};
    }
  };

  Grpo(Job& run, Options options) : Learner(run), options_(std::move(options)) {}

  void update(Batch& batch, Metrics& metrics) override {
    options_.advantages.compute(batch, settings.gamma);
    normalize_advantages(batch);
    compute_old_log_probs(batch);

    // As in REINFORCE, the loss is a sum over an episode's steps. A mean over the batch's steps
    // would count a batch of long episodes for less.
    const double mean_length = 1.0 * batch.size() / batch.finished.size();
    const int minibatch = (batch.size() + options_.minibatches - 1) / options_.minibatches;
    for (int epoch = 0; epoch < options_.epochs; ++epoch) {
      for (const Rows rows : minibatches(batch.size(), minibatch, random)) {
        tape.reset();
        const Var loss = -mean_length * shards.mean(tape, rows, [&](const Shard& shard) {
          const auto [log_prob, entropy] = policy.score(shard, batch);
          const Var log_ratio = log_prob - shard.of(batch.log_probs);
          const Var gain =
              clipped_gain(log_ratio, shard.of(batch.advantages), options_.clip, shard);
          return mean(with_entropy_bonus(gain, entropy, shard));
        });
        metrics.add("policy_loss", loss.item(), rows.count);
        metrics.add(shards.logged);
        metrics.add("gradient_norm", optimizer->step(tape.backward(loss), job.max_gradient_norm()));
      }
    }
  }

 private:
  Options options_;
};

}  // namespace

// Dividing by a group's own standard deviation shrinks rare, large returns, which can change which
// policy is best. So on a task that we do not know, it is off.
constinit const Algorithm Algorithm::grpo =
    Algorithm::of<Grpo>("grpo", "GRPO",
                        "steps=2e6 hidden=32 lr=5e-3 batch_steps=4000 gamma=1 "
                        "normalize_advantages=false divide_by_std=false");

}  // namespace tapewalk
