#pragma once

#include <functional>

#include "rl/baselines.hpp"
#include "rl/critic.hpp"
#include "rl/policy.hpp"
#include "rl/settings.hpp"

namespace tapewalk {

// Your own networks, in place of the ones that the settings describe. Leave either empty to keep
// that.
using NetworkMaker =
    std::function<std::shared_ptr<Module>(int inputs, int outputs, Random& random)>;
struct Networks {
  NetworkMaker policy{}, critic{};

  bool any() const { return policy || critic; }
};

// A run has a random stream for each purpose, so that a change to one leaves the others alone.
enum class Purpose {
  policy_weights,
  critic_weights,
  policy_order,
  critic_order,
  training,
  evaluation
};
inline Random stream_for(Purpose purpose, std::int64_t seed) {
  return Random(seed).stream(static_cast<int>(purpose));
}

// All that learns in a run.
struct Agent {
  Agent(const EnvironmentSpec& environment, const Settings& settings,
        const Networks& networks = {});

  // The critic; throws if the settings called for none.
  Critic& value_function() {
    if (!critic) fail("this agent has no critic: make it with settings that use one");
    return *critic;
  }

  Policy policy;
  Learner actor;                 // Trains the policy.
  std::optional<Critic> critic;  // If the settings call for one.
  MeanBaseline mean_baseline;
  LeaveOneOutBaseline leave_one_out;
};

// The policy as it is before any training.
Policy make_policy(const EnvironmentSpec& environment, const Settings& settings,
                   const Networks& networks = {});

}  // namespace tapewalk
