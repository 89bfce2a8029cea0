#include "envs/images.hpp"

#include "base/text.hpp"

namespace tapewalk {
namespace {

// Channels are last by custom. They are first in {4, 84, 84}, {3, 210, 160} and {12, 8, 8}.
const char* likely_layout(const std::vector<int>& shape) {
  if (shape.size() == 2) return "hw";
  const bool is_first_odd =
      shape[0] < std::min(shape[1], shape[2]) || (shape[0] > shape[1] && shape[1] == shape[2]);
  return is_first_odd && shape[2] > 4 ? "chw" : "hwc";
}

}  // namespace

void declare_image(EnvironmentSpec& spec) {
  std::vector<int>& shape = spec.observation_shape;
  std::string& layout = spec.options.emplace(image_layout, likely_layout(shape)).first->second;
  layout = folded(layout);
  if (layout == "raw") return;
  require(shape.size() == 2 ? layout == "hw" : layout == "hwc" || layout == "chw",
          "{}: image_layout is \"{}\", but its images have {} axes: give {} or raw", spec.name,
          layout, shape.size(), shape.size() == 2 ? "hw" : "hwc, chw");
  if (layout == "hw") shape = {1, shape[0], shape[1]};
  if (layout == "hwc") shape = {shape[2], shape[0], shape[1]};
  spec.is_byte_image = true;
}

void read_image(const EnvironmentSpec& spec, std::span<const double> pixels,
                std::span<Real> image) {
  const int stride = spec.options.at(image_layout) == "hwc" ? spec.observation_shape[0] : 1;
  Real* next = image.data();
  for (int channel = 0; channel < stride; ++channel) {
    for (std::size_t i = channel; i < image.size(); i += stride) *next++ = pixels[i];
  }
  for (Real& value : image) value /= 255;
}

}  // namespace tapewalk
