#include "envs/layout.hpp"

#include <fmt/ranges.h>

namespace tapewalk {
namespace {

std::string choices_layout(const std::vector<int>& counts) {
  const bool is_one = counts.size() == 1;
  return fmt::format(R"("kind": "{}", "dtype": "int64", "shape": [{}], "counts": {})",
                     is_one ? "Discrete" : "MultiDiscrete",
                     is_one ? "" : std::to_string(counts.size()), counts);
}

std::string box_layout(const std::vector<int>& shape) {
  return fmt::format(R"("kind": "Box", "dtype": "float{}", "shape": {})", 8 * sizeof(Real), shape);
}

std::string actions_layout(ActionSpace space) {
  if (!space.is_continuous) return choices_layout(space.counts);
  for (double& low : space.low) low = std::max(low, -1e300);  // JSON has no infinity.
  for (double& high : space.high) high = std::min(high, 1e300);
  return fmt::format(R"({}, "low": {}, "high": {})", box_layout({space.size}), space.low,
                     space.high);
}

}  // namespace

std::string layout_of(const EnvironmentSpec& spec) {
  if (!spec.layout.empty()) return spec.layout;
  std::vector<int> shape = spec.observation_shape;
  if (shape.empty()) shape = {spec.observation_size};
  return fmt::format(R"({{"observations": [{{{}{}}}], "actions": {{{}}}}})",
                     spec.cells > 0 ? choices_layout({spec.cells}) : box_layout(shape),
                     spec.is_byte_image ? R"(, "is_bytes": true)" : "",
                     actions_layout(spec.actions));
}

}  // namespace tapewalk
