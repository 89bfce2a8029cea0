#pragma once

#include "tests/support.hpp"

namespace tapewalk {

// The interpreter that TAPEWALK_PYTHON names, or else python3 if it has Gymnasium. Empty if there
// is none, and the tests that need one are then skipped. It can import toys.py.
inline std::string python_with_gymnasium() {
  setenv("PYTHONPATH", test_data("../gymnasium").c_str(), 1);
  setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
  if (const char* named = std::getenv("TAPEWALK_PYTHON")) return named;
  return std::system("python3 -c 'from gymnasium import make' 2>/dev/null") == 0 ? "python3" : "";
}

}  // namespace tapewalk
