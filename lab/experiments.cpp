#include "lab/experiments.hpp"

#include "lab/mistakes.hpp"
#include "lab/seeds.hpp"
#include "rl/rl.hpp"

namespace tapewalk {
namespace {

// REINFORCE as the tutorial's loss really computes it.
struct Broadcasting : Learner {
  using Learner::Learner;
  void update(Batch& batch, Metrics& /*metrics*/) override {
    tape.reset();
    const Var log_prob = policy.score({tape, {0, batch.size()}}, batch).log_prob;
    const Var weights = tape.constant(broadcast_weights(batch, settings.gamma));
    optimizer->step(tape.backward(-sum(log_prob * weights)));
  }
};

// The return of each episode.
Curve tutorial_run(bool broadcast, Random random) {
  Settings settings = preset("tutorial").settings;
  settings.seed = random.below(1 << 30);
  if (broadcast) settings.algo = Algorithm::of<Broadcasting>("broadcasting", "The tutorial's loss");
  Trainer trainer(find_environment(settings.env), settings);
  Curve curve;
  while (!trainer.is_done()) {
    trainer.update();
    curve.add(trainer.episodes(), trainer.batch().finished[0].total_reward);
  }
  return curve;
}

}  // namespace

Reproduction tutorial_job(const Random& random) {
  Reproduction result{"episode", "return"};
  for (const bool broadcast : {false, true}) {
    const std::string name = broadcast ? "with the [T,1] * [T] broadcast" : "reward-to-go";
    const std::vector<Curve> runs =
        for_each_seed(400, [&](int i) { return tutorial_run(broadcast, random.stream(i)); });
    Sample scores;
    for (const Curve& run : runs) scores.push_back(mean_of({run.y.end() - 20, run.y.end()}));
    result.curves.push_back(typical_curve(name, runs));
    result.figures.push_back(
        {name + ": lower quartile", quantile(scores, 0.25), broadcast ? "37" : "91"});
    result.figures.push_back({name + ": median", quantile(scores, 0.5), broadcast ? "56" : "148"});
    result.figures.push_back(
        {name + ": upper quartile", quantile(scores, 0.75), broadcast ? "81" : "313"});
  }
  result.note =
      "The mean of the last 20 returns, over 400 seeds. The known figures are from 2,000 seeds "
      "of a separate implementation.";
  return result;
}

}  // namespace tapewalk
