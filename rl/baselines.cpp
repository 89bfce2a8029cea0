#include "rl/baselines.hpp"

#include "base/moments.hpp"
#include "rl/critic.hpp"

namespace tapewalk {
namespace {

struct BaselineWithoutCritic : BaselineModel {
  struct Options {
    void visit(Plan& plan) { plan.without_critic(); }
  };
  BaselineWithoutCritic(Job& /*job*/, Options /*options*/) {}
};

struct NoBaseline : BaselineWithoutCritic {
  using BaselineWithoutCritic::BaselineWithoutCritic;
  void predict(Batch& /*batch*/, Returns /*kind*/) override {}
};

// The mean return per step in earlier batches. From the tenth batch on, each counts for a tenth, so
// that the mean keeps up with an improving policy.
struct MeanBaseline : BaselineWithoutCritic {
  using BaselineWithoutCritic::BaselineWithoutCritic;

  void predict(Batch& batch, Returns /*kind*/) override {
    std::ranges::fill(batch.baselines, mean);
  }
  void learn(const Batch& batch, Metrics& /*metrics*/) override {
    mean += (moments_of(batch.returns).mean - mean) / std::min<std::int64_t>(++batches, 10);
  }
  void visit(Archive& state) override {
    state("baseline.mean", mean);
    state("baseline.batches", batches);
  }

  double mean = 0;
  std::int64_t batches = 0;
};

// The mean over the batch's other episodes: of their returns, or for reward-to-go, of theirs at the
// same time step. Where no other episode lasts that long, 0.
struct LeaveOneOutBaseline : BaselineWithoutCritic {
  using BaselineWithoutCritic::BaselineWithoutCritic;

  void predict(Batch& batch, Returns kind) override {
    totals.assign(batch.size(), {});
    for_each_episode(batch.endings, [&](int first, int end) {
      for (int t = first; t < end; ++t) {
        totals[t - first].sum += batch.returns[t];
        ++totals[t - first].episodes;
      }
    });
    for_each_episode(batch.endings, [&](int first, int end) {
      for (int t = first; t < end; ++t) {
        const auto [sum, episodes] = totals[kind == Returns::to_go ? t - first : 0];
        if (episodes > 1) batch.baselines[t] = (sum - batch.returns[t]) / (episodes - 1);
      }
    });
  }

  struct Total {
    double sum = 0;
    int episodes = 0;
  };
  std::vector<Total> totals;  // For each time step.
};

// A learned V(s).
struct ValueBaseline : BaselineModel {
  struct Options {
    int steps = 1;
    void visit(Fields& fields) {
      fields.number("critic_steps", steps, {1, 1000},
                    "Gradient steps of the value baseline on each batch");
    }
  };
  ValueBaseline(Job& job, Options options) : critic(job), steps(options.steps) {}

  void predict(Batch& batch, Returns /*kind*/) override { critic.predict(batch); }
  void learn(const Batch& batch, Metrics& metrics) override {
    metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
    critic.fit(batch, metrics, steps);
  }
  void visit(Archive& state) override { critic.visit(state); }

  Critic critic;
  int steps;
};

// V(s) + c_t. Where episodes run to a time limit, the reward-to-go shrinks as the limit nears,
// which V cannot see. c_t is the mean of what V missed at step t, over about 20 earlier episodes.
struct ValueAndTimeBaseline : ValueBaseline {
  using ValueBaseline::ValueBaseline;

  void predict(Batch& batch, Returns /*kind*/) override {
    critic.predict(batch);
    values = batch.baselines;
    for_each_episode(batch.endings, [&](int first, int end) {
      by_time.resize(std::max<std::size_t>(by_time.size(), end - first));
      for (int t = first; t < end; ++t) batch.baselines[t] += by_time[t - first];
    });
  }
  void learn(const Batch& batch, Metrics& metrics) override {
    metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
    targets = batch.returns;
    for_each_episode(batch.endings, [&](int first, int end) {
      for (int t = first; t < end; ++t) {
        targets[t] -= batch.baselines[t] - values[t];
        by_time[t - first] += (batch.returns[t] - values[t] - by_time[t - first]) / 20;
      }
    });
    critic.fit(batch.observations, targets, metrics, steps);
  }
  void visit(Archive& state) override {
    critic.visit(state);
    state("baseline.by_time", by_time);
  }

  std::vector<double> by_time;
  Tensor values, targets;  // Of the present batch.
};

}  // namespace

constinit const Baseline Baseline::none = Baseline::of<NoBaseline>("none");
constinit const Baseline Baseline::mean = Baseline::of<MeanBaseline>("mean");
constinit const Baseline Baseline::leave_one_out =
    Baseline::of<LeaveOneOutBaseline>("leave-one-out");
constinit const Baseline Baseline::value = Baseline::of<ValueBaseline>("value");
constinit const Baseline Baseline::value_and_time =
    Baseline::of<ValueAndTimeBaseline>("value-and-time");

}  // namespace tapewalk
