#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// The spaces as Python sees them, before any frames, in JSON: see docs/formats.md. A stored policy
// keeps this, so that it can act without its environment.
std::string layout_of(const EnvironmentSpec& spec);

}  // namespace tapewalk
