#pragma once

#include <string>

namespace tapewalk {

// What check_gradients, check_module and check_env return: true if all is well, and otherwise the
// first problem found, in words.
struct [[nodiscard]] Verdict {
  std::string problem;

  explicit operator bool() const { return problem.empty(); }
  std::string message() const { return problem.empty() ? "ok" : problem; }
};

}  // namespace tapewalk
