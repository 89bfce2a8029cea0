#include "rl/baselines.hpp"

#include "base/moments.hpp"

namespace tapewalk {

void BaselineModel::subtract(Batch& batch, Returns kind) {
  batch.baselines.resize({batch.size()});
  std::ranges::fill(batch.baselines, 0);
  predict(batch, kind);
  subtract_baselines(batch);
}

void MeanBaseline::predict(Batch& batch, Returns /*kind*/) {
  std::ranges::fill(batch.baselines, mean);
}

void MeanBaseline::learn(const Batch& batch, Metrics& /*metrics*/) {
  mean += (moments_of(batch.returns).mean - mean) / std::min<std::int64_t>(++batches, 10);
}

void LeaveOneOutBaseline::predict(Batch& batch, Returns kind) {
  totals_.assign(batch.size(), {});
  for_each_episode(batch.endings, [&](int first, int end) {
    for (int t = first; t < end; ++t) {
      totals_[t - first].sum += batch.returns[t];
      ++totals_[t - first].episodes;
    }
  });
  for_each_episode(batch.endings, [&](int first, int end) {
    for (int t = first; t < end; ++t) {
      const auto [sum, episodes] = totals_[kind == Returns::to_go ? t - first : 0];
      if (episodes > 1) batch.baselines[t] = (sum - batch.returns[t]) / (episodes - 1);
    }
  });
}

void ValueBaseline::learn(const Batch& batch, Metrics& metrics) {
  metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
  critic.fit(batch, metrics, steps);
}

void ValueAndTimeBaseline::predict(Batch& batch, Returns /*kind*/) {
  critic.predict(batch);
  values_ = batch.baselines;
  for_each_episode(batch.endings, [&](int first, int end) {
    by_time.resize(std::max<std::size_t>(by_time.size(), end - first));
    for (int t = first; t < end; ++t) batch.baselines[t] += by_time[t - first];
  });
}

void ValueAndTimeBaseline::learn(const Batch& batch, Metrics& metrics) {
  metrics.add("explained_variance", explained_variance(batch.baselines, batch.returns));
  targets_ = batch.returns;
  for_each_episode(batch.endings, [&](int first, int end) {
    for (int t = first; t < end; ++t) {
      targets_[t] -= batch.baselines[t] - values_[t];
      by_time[t - first] += (batch.returns[t] - values_[t] - by_time[t - first]) / 20;
    }
  });
  critic.fit(batch, targets_, metrics, steps);
}

}  // namespace tapewalk
