#pragma once

// Keeping a network's inputs and targets near 1 in size, whatever the environment's units.

#include "nn/module.hpp"
#include "rl/batch.hpp"

namespace tapewalk {

// The mean and variance of each column of all the rows that it has been shown.
struct RunningMoments {
  explicit RunningMoments(int columns) : means(columns), variances(columns) {}

  void add(std::span<const Real> rows);

  // 1 / deviation, or 1 for a column that has not varied yet.
  double scale(int column) const;

  std::int64_t count = 0;
  std::vector<double> means, variances;
};

// (x - mean) * scale for each column. It clips nothing, so it can be folded into a Linear after it.
class Standardize : public Module {
 public:
  explicit Standardize(int columns)
      : mean(Tensor::zeros({columns})), scale(Tensor::ones({columns})) {}

  void follow(const RunningMoments& moments);
  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;

  Tensor mean, scale;
};

// Divides rewards by the running deviation of the discounted return, and clips them to +-10. It
// does not centre them: a shift would change whether ending an episode is good.
struct RewardScaler {
  explicit RewardScaler(int envs) : discounted(envs) {}

  void rescale(Batch& batch, double gamma);

  RunningMoments moments{1};
  std::vector<double> discounted;  // The return so far in each copy of the environment.
};

}  // namespace tapewalk
