// Lesson 14: an algorithm of your own. This one plays some episodes and imitates the best of them.

#include "apps/lessons/lesson.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

class ImitateTheBest : public Learner {
 public:
  struct Options {
    int candidates = 16;
    double elite = 0.25;

    void visit(Plan& plan) {
      plan.number("candidates", candidates, {2, 10'000}, "Episodes in a batch");
      plan.number("elite", elite, Range::above(0, 1), "The fraction of them to imitate");
      plan.sampling.quota = {.episodes = candidates};
      plan.without_critic();
    }
  };

  ImitateTheBest(Job& run, const Options& options) : Learner(run), options_(options) {}

  void update(Batch& batch, Metrics& metrics) override {
    compute_returns(batch, Returns::total, 1);
    Sample returns;
    for_each_episode(batch.endings,
                     [&](int first, int /*end*/) { returns.push_back(batch.returns[first]); });
    const double threshold = quantile(returns, 1 - options_.elite);

    tape.reset();
    const Var loss = -shards.mean(tape, {0, batch.size()}, [&](const Shard& shard) {
      const Var is_elite = shard.of(batch.returns) >= threshold;
      return mean(is_elite * policy.score(shard, batch).log_prob);
    });
    optimizer->step(tape.backward(loss));
    metrics.add("threshold", threshold);
  }

 private:
  Options options_;
};

const Algorithm imitate = Algorithm::of<ImitateTheBest>(
    "imitate", "Imitate the best", "steps=2e5 hidden=32 lr=0.05 normalize_rewards=false");

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  const CartPole cartpole;
  const Settings settings = default_settings("CartPole-v1", imitate);
  Trainer trainer(cartpole, settings);
  for (int update = 1; update <= 3; ++update) {
    fmt::print("update {}: threshold {:.1f}\n", update, trainer.update()["threshold"]);
  }

  bool is_refused = false;
  try {
    const Trainer wrong(cartpole, settings.with("elite=2"));
  } catch (const Error& error) {
    fmt::print("\n{}\n", error.what());
    is_refused = true;
  }
  lesson.claim(is_refused, "a setting out of its range is refused\n");

  const auto run_with = [&](const char* change) {
    return over_seeds(change, 20,
                      [&](Random r) { return learning_curve(cartpole, settings.with(change), r); });
  };
  const Result choosy = run_with("elite=0.25");
  const Result all = run_with("elite=1");
  lesson.claim(choosy.score > 200, "imitating the best quarter learns");
  lesson.claim(all.score < choosy.score / 2, "imitating every episode does far worse");
  lesson.save("own-algorithm.svg",
              learning_chart("Imitating the best episodes", {choosy.curve, all.curve}));
  return lesson.status();
}
