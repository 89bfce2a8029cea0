#include "rl/normalizers.hpp"

#include <cmath>

namespace tapewalk {

// Chan's rule for joining the moments of the new rows to those of the old.
void RunningMoments::add(std::span<const Real> rows) {
  const std::size_t columns = means.size();
  const auto added = static_cast<std::int64_t>(rows.size() / columns);
  if (added == 0) return;
  count += added;
  const double share = static_cast<double>(added) / count;
  for (std::size_t column = 0; column < columns; ++column) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = column; i < rows.size(); i += columns) {
      const double offset = rows[i] - means[column];
      sum += offset;
      squares += offset * offset;
    }
    const double shift = sum / count;
    means[column] += shift;
    variances[column] = (1 - share) * variances[column] + squares / count - shift * shift;
  }
}

double RunningMoments::scale(int column) const {
  const double noise = 1e-6 * std::abs(means[column]) + 1e-12;
  return variances[column] > noise * noise ? 1 / std::sqrt(variances[column]) : 1;
}

void Standardize::follow(const RunningMoments& moments) {
  for (int i = 0; i < mean.size(); ++i) {
    mean[i] = moments.means[i];
    scale[i] = moments.scale(i);
  }
}

Var Standardize::forward(Var x) const {
  const Var centred = x - x.tape().constant(mean);
  return centred * x.tape().constant(scale);
}

void Standardize::visit(Visitor& visitor) {
  visitor.buffer("mean", mean);
  visitor.buffer("scale", scale);
}

void RewardScaler::rescale(Batch& batch, double gamma) {
  const int steps_each = batch.size() / static_cast<int>(discounted.size());
  batch.returns.resize({batch.size()});
  for (int row = 0; row < batch.size(); ++row) {
    double& so_far = discounted[row / steps_each];
    so_far = gamma * so_far + batch.rewards[row];
    batch.returns[row] = so_far;
    if (batch.endings[row] == Ending::terminated || batch.endings[row] == Ending::truncated) {
      so_far = 0;
    }
  }
  moments.add(batch.returns);
  const Real scale = moments.scale(0);
  for (Real& reward : batch.rewards) reward = std::clamp<Real>(reward * scale, -10, 10);
}

}  // namespace tapewalk
