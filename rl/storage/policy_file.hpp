#pragma once

// policy.safetensors: the state dict of the matching torch.nn.Sequential, acting on raw
// observations.

#include "base/files.hpp"
#include "envs/catalog.hpp"
#include "rl/job.hpp"

namespace tapewalk {

void save_policy(Policy& policy, const EnvironmentSpec& environment, const Path& path);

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

// Reads the layers' sizes from the file. A policy on a network of your own needs its `networks`,
// and one with a distribution of your own its `parts`.
LoadedPolicy load_policy(const Path& path, const PolicyHints& hints = {},
                         const Catalog& catalog = built_in_environments(),
                         const Networks& networks = {}, const Parts& parts = {});

}  // namespace tapewalk
