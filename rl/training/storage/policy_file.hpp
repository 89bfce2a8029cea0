#pragma once

// policy.safetensors: the state dict of the matching torch.nn.Sequential, acting on raw
// observations.

#include "base/files.hpp"
#include "envs/catalog.hpp"
#include "rl/training/job.hpp"

namespace tapewalk {

void save_policy(Policy& policy, const EnvironmentSpec& environment, const Path& path);

Choices policy_metadata(const Path& path);  // Of a file, or of a run folder's.

// What a file saved by PyTorch does not say. Another environment than the file's, or other options,
// must leave the observations and actions as they are.
struct PolicyHints {
  std::string env{}, activation{};
  Choices env_options{};
};

struct LoadedPolicy {
  const Environment& environment;
  Policy policy;
};

// `path` is a file or a run folder. The layers' sizes come from the file, which may also be from
// Stable-Baselines3 or CleanRL. A policy on a network of your own needs its `networks`,
// and one with a distribution of your own its `parts`.
LoadedPolicy load_policy(const Path& path, const PolicyHints& hints = {},
                         const Catalog& catalog = built_in_environments(),
                         const Networks& networks = {}, const Parts& parts = {});

// The same for a run that has its environment and settings already.
Policy load_policy_for(const Environment& environment, const Path& path, const Settings& settings,
                       const Networks& networks = {});

// What a run must be set to, besides `from`, to start from this policy: `hidden`, and so on.
Choices settings_to_start_from(Policy& policy);

}  // namespace tapewalk
