#pragma once

#include <vector>

#include "autograd/tensor.hpp"

namespace tapewalk {

// Where the copies of an environment were when a rollout began. Whole episodes have no copies here.
struct RolloutStart {
  std::int64_t step = 0;               // How many steps the run had taken.
  std::vector<bool> is_mid_episode{};  // For each copy.
  Tensor states{};                     // [copies, state_size]: what the policy remembered in each.
};

}  // namespace tapewalk
