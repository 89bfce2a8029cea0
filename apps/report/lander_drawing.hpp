#pragma once

#include "apps/report/drawings.hpp"

namespace tapewalk {

// The terrain, the flags, and the lunar lander with its flames.
std::vector<Stroke> draw_lander(std::span<const double> state);

}  // namespace tapewalk
