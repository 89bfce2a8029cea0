#pragma once

#include "rl/training/settings.hpp"

namespace tapewalk {

// The tuned settings for this pair. Any other environment or algorithm gets general ones, which
// suit any units. `yours` are parts of your own for the settings to choose from.
Settings default_settings(const std::string& env, Algorithm algo, const Parts& yours = {});

// The same, and knowing the observations: images get convolutions. With Network::lstm, they are
// the settings for memory.
Settings default_settings(const EnvironmentSpec& environment, Algorithm algo,
                          const Parts& yours = {}, std::optional<Network> network = {});

// Named jobs.
struct Preset {
  std::string name, description;
  Settings settings;
};
const std::vector<Preset>& presets();
const Preset& preset(std::string_view name);

}  // namespace tapewalk
