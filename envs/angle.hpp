#pragma once

#include <cmath>
#include <numbers>

namespace tapewalk {

// The same direction, as an angle in [-pi, pi). Not by fmod, which keeps a negative angle's sign.
inline double wrapped(double angle) {
  constexpr double turn = 2 * std::numbers::pi;
  return angle - turn * std::floor(angle / turn + 0.5);
}

}  // namespace tapewalk
