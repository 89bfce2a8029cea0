#include "rl/batch.hpp"

namespace tapewalk {

void Batch::resize(int rows, const EnvironmentSpec& environment) {
  const ActionSpace& space = environment.actions;
  observations.resize({rows, environment.observation_size});
  outputs.resize({rows, space.size});
  actions.resize(space.is_continuous ? Shape{rows, space.size} : Shape{rows});
  rewards.resize({rows});
  next_observations.resize(observations.shape());
  endings.resize(rows);
}

}  // namespace tapewalk
