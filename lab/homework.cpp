#include "lab/homework.hpp"

#include <atomic>
#include <cmath>
#include <deque>

#include "lab/seeds.hpp"
#include "rl/rl.hpp"

namespace tapewalk {
namespace {

// One setting of an experiment. Each seed gives a curve of the mean return in every batch, and one
// of the critic's loss if there is a critic.
struct Variant {
  std::string name, changes;
  std::vector<Curve> returns{}, value_losses{};
};

struct Assignment {
  std::string name, title, env;
  std::string common;  // On top of the homework's plain REINFORCE.
  std::vector<Variant> variants;
  int seeds;
  void (*judge)(const std::vector<Variant>& variants, Reproduction& result);
  std::string problem{};  // Why it had to be skipped, if it was.
};

// Two layers of 64, reward-to-go, no discount, and nothing annealed or normalized.
constexpr const char* plain = "hidden=64,64 lr=5e-3 gamma=1 updates=100";

std::string verdict_on(const std::string& pass, bool is_met) {
  return pass + (is_met ? ": passed" : ": NOT passed");
}

void judge_cartpole(const std::vector<Variant>& /*variants*/, Reproduction& result) {
  double best = 0;
  for (const Curve& curve : result.curves) best = std::max(best, curve.y.back());
  result.figures.push_back({"the best last batch", best, verdict_on("200", best >= 199.5)});
}

// A batch is only five episodes, and its mean swings by hundreds from one to the next.
void judge_cheetah(const std::vector<Variant>& variants, Reproduction& result) {
  for (const Variant& variant : variants) {
    const Sample& batches = variant.returns[0].y;
    result.figures.push_back({variant.name + ": last batch", batches.back(), ""});
    result.figures.push_back(
        {variant.name + ": last ten batches", mean_of({batches.end() - 10, batches.end()}), ""});
  }
  Reproduction::Figure& with_baseline = result.figures.back();
  with_baseline.known = verdict_on("over 300", with_baseline.ours > 300);
}

void judge_lander(const std::vector<Variant>& /*variants*/, Reproduction& result) {
  for (const Curve& curve : result.curves) {
    result.figures.push_back({curve.name + ": best batch", std::ranges::max(curve.y), ""});
  }
  const double best = std::ranges::max(result.figures, {}, &Reproduction::Figure::ours).ours;
  result.figures.push_back({"the best batch of all", best, verdict_on("over 150", best > 150)});
}

void judge_pendulum(const std::vector<Variant>& variants, Reproduction& result) {
  Sample steps;
  for (const Curve& run : variants.back().returns) {
    const auto first = std::ranges::find(run.y, 1000) - run.y.begin();
    steps.push_back(first < std::ssize(run.x) ? run.x[first] : 1e9);
  }
  const double median = quantile(steps, 0.5);
  result.figures.push_back({"steps until a batch of 1000, the median", median < 1e9 ? median : NAN,
                            verdict_on("within 100,000", median <= 100'000)});
}

// clang-format off
std::vector<Assignment> assignments() {
  const std::vector<Variant> estimators{
      {"total", "returns=total"},
      {"total, normalized", "returns=total normalize_advantages=true"},
      {"to-go", ""},
      {"to-go, normalized", "normalize_advantages=true"}};
  return {
      {"cartpole_small", "CartPole, batches of 1,000", "CartPole-v0", "batch_steps=1000",
       estimators, 10, judge_cartpole},
      {"cartpole_large", "CartPole, batches of 4,000", "CartPole-v0", "batch_steps=4000",
       estimators, 10, judge_cartpole},
      {"cheetah", "HalfCheetah", "gym:HalfCheetah-v5", "batch_steps=5000 gamma=0.95 lr=0.01",
       {{"no baseline", ""}, {"baseline", "baseline=value critic_lr=0.01 critic_steps=5"}},
       1, judge_cheetah},
      {"lander", "LunarLander", "LunarLander-v3",
       "updates=200 batch_steps=2000 hidden=128,128,128 lr=0.001 gamma=0.99 baseline=value "
       "critic_lr=5e-3 critic_steps=5",
       {{"lambda 0", "lambda=0"}, {"lambda 0.95", "lambda=0.95"}, {"lambda 0.98", "lambda=0.98"},
        {"lambda 0.99", "lambda=0.99"}, {"lambda 1", "lambda=1"}},
       1, judge_lander},
      {"pendulum", "InvertedPendulum", "gym:InvertedPendulum-v5",
       "steps=1e5",
       {{"the homework's defaults", "returns=total batch_steps=5000"},
        {"tuned", "batch_steps=500 lr=0.01 gamma=0.99 lambda=0.95 baseline=value critic_lr=5e-3 "
                  "critic_steps=5 normalize_advantages=true"}},
       5, judge_pendulum}};
}
// clang-format on

void train_once(const Environment& environment, Settings settings, Variant& variant, int run,
                const Random& random) {
  settings.seed = random.stream(run).below(1 << 30);
  Trainer trainer(environment, settings.with(variant.changes));
  while (!trainer.is_done()) {
    const Metrics& metrics = trainer.update();
    Sample returns;
    for (const Episode& episode : trainer.batch().finished) returns.push_back(episode.total_reward);
    variant.returns[run].add(trainer.steps(), mean_of(returns));
    if (metrics.contains("value_loss")) {
      variant.value_losses[run].add(trainer.steps(), metrics["value_loss"]);
    }
  }
}

Curve summary_of(const std::string& name, const std::vector<Curve>& runs) {
  return runs.size() == 1 ? Curve{name, runs[0].x, runs[0].y} : typical_curve(name, runs);
}

void add_plots(const Assignment& done, std::vector<Reproduction>& plots) {
  Reproduction& plot = plots.emplace_back(Reproduction{.x_label = "steps",
                                                       .y_label = "mean return in the batch",
                                                       .name = done.name,
                                                       .title = done.title});
  if (!done.problem.empty()) {
    plot.note = "Skipped. " + done.problem;
    return;
  }
  for (const Variant& each : done.variants) {
    plot.curves.push_back(summary_of(each.name, each.returns));
  }
  done.judge(done.variants, plot);
  plot.note =
      done.seeds == 1
          ? "One seed of each, as the homework asks."
          : fmt::format(
                "The interquartile mean of {} seeds; the bands hold the middle half of them.",
                done.seeds);
  if (done.name != "cheetah") return;
  plots.push_back({.x_label = "steps",
                   .y_label = "mean squared error",
                   .curves = {summary_of("baseline", done.variants[1].value_losses)},
                   .name = "cheetah_baseline",
                   .title = "HalfCheetah: the baseline's loss"});
}

}  // namespace

std::vector<Reproduction> cs285_homework(const Catalog& catalog, const Random& random,
                                         const std::function<void(int, int)>& on_run) {
  std::vector<Assignment> all = assignments();
  std::deque<std::function<void()>> runs;
  for (Assignment& each : all) {
    try {
      const Environment* environment = &find_environment(each.env, catalog);
      const Settings common = Settings{.env = each.env}.with(plain).with(each.common);
      for (Variant& variant : each.variants) {
        variant.returns = variant.value_losses = std::vector<Curve>(each.seeds);
        for (int run = 0; run < each.seeds; ++run) {
          // The long runs go first, so that the short ones keep every core busy to the end.
          runs.insert(each.seeds < 5 ? runs.begin() : runs.end(), [&, environment, common, run] {
            train_once(*environment, common, variant, run, random);
          });
        }
      }
    } catch (const Error& error) {
      each.problem = error.what();
    }
  }

  const int count = static_cast<int>(runs.size());
  std::atomic<int> finished = 0;
  for_each_seed(count, [&](int run) {
    runs[run]();
    on_run(++finished, count);
    return run;
  });
  std::vector<Reproduction> plots;
  for (const Assignment& each : all) add_plots(each, plots);
  return plots;
}

}  // namespace tapewalk
