#include "rl/baselines.hpp"

#include <numeric>

namespace tapewalk {
namespace {

void fill_baselines(Batch& batch, Real value) {
  batch.baselines.resize({batch.size()});
  std::ranges::fill(batch.baselines, value);
}

}  // namespace

void no_baseline(Batch& batch) { fill_baselines(batch, 0); }

void MeanBaseline::predict_then_learn(Batch& batch) {
  fill_baselines(batch, mean);
  const double latest =
      std::accumulate(batch.returns.begin(), batch.returns.end(), 0.0) / batch.size();
  mean += (latest - mean) / std::min<std::int64_t>(++batches, 10);
}

void LeaveOneOutBaseline::predict(Batch& batch, Returns kind) {
  fill_baselines(batch, 0);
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

}  // namespace tapewalk
