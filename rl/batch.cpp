#include "rl/batch.hpp"

namespace tapewalk {

void Batch::resize(int rows, const EnvironmentSpec& environment, int output_size) {
  const ActionSpace& space = environment.actions;
  observations.make_room(rows, environment);
  masks.resize({rows, space.has_mask ? space.size : 0});
  outputs.resize({rows, output_size > 0 ? output_size : space.size});
  actions.resize(space.counts.size() == 1 ? Shape{rows} : Shape{rows, space.numbers()});
  rewards.resize({rows});
  next_observations.make_room(rows, environment);
  next_masks.resize(masks.shape());
  endings.resize(rows);
}

}  // namespace tapewalk
