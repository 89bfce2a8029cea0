#pragma once

#include "rl/settings.hpp"

namespace tapewalk {

// The tuned settings for this pair. An environment without its own gets general ones.
Settings default_settings(const std::string& env, Algorithm algo);

// Named jobs.
struct Preset {
  std::string name, description;
  Settings settings;
};
const std::vector<Preset>& presets();
const Preset& preset(std::string_view name);

}  // namespace tapewalk
