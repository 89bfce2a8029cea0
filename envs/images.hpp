#pragma once

// Images as Python gives them, in bytes, become what a convolution takes: {channels, height,
// width}, from 0 to 1. The option image_layout names the axes that they come with: hwc, chw or hw.
// With raw, they stay as they are.

#include "envs/environment.hpp"

namespace tapewalk {

inline constexpr const char* image_layout = "image_layout";

// For the spec of an array of bytes. If its options name no layout, they get the one that its shape
// suggests.
void declare_image(EnvironmentSpec& spec);

// For such a spec: the image of these pixels, which are numbers from 0 to 255.
void read_image(const EnvironmentSpec& spec, std::span<const double> pixels, std::span<Real> image);

}  // namespace tapewalk
