#include "rl/batch.hpp"

namespace tapewalk {

void Batch::resize(int rows, const EnvironmentSpec& environment, int output_size) {
  const ActionSpace& space = environment.actions;
  observations.resize({rows, environment.observation_size});
  masks.resize({rows, space.has_mask ? space.size : 0});
  outputs.resize({rows, output_size > 0 ? output_size : space.size});
  actions.resize(space.counts.size() == 1 ? Shape{rows} : Shape{rows, space.numbers()});
  rewards.resize({rows});
  next_observations.resize(observations.shape());
  endings.resize(rows);
}

void Batch::copy_rows(const Batch& from, int count, int to) {
  for (Tensor Batch::*column : {&Batch::observations, &Batch::masks, &Batch::outputs,
                                &Batch::actions, &Batch::rewards, &Batch::next_observations}) {
    const std::span<Real> first = (this->*column).row(to);
    std::copy_n((from.*column).begin(), count * first.size(), first.data());
  }
  std::copy_n(from.endings.begin(), count, endings.begin() + to);
}

}  // namespace tapewalk
