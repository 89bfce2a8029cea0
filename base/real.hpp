#pragma once

#include <limits>

namespace tapewalk {

// The number type of every tensor. Configure with -DTAPEWALK_DOUBLE=ON for tight gradient checks.
#ifdef TAPEWALK_DOUBLE
using Real = double;
#else
using Real = float;
#endif

inline constexpr Real infinity = std::numeric_limits<Real>::infinity();

}  // namespace tapewalk
