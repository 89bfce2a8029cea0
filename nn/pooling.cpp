#include "nn/pooling.hpp"

#include "autograd/kernels/loops.hpp"
#include "nn/ops/convolution.hpp"

namespace tapewalk {
namespace {

// For each channel of each image, and each place of the window, which pixel there is the largest.
// A NaN counts as largest.
Var largest_pixels(Var images, Window window, const Shape& grid) {
  const int width = images.shape()[3];
  const int pixels = images.shape()[2] * width;
  const int places = grid[2] * grid[3];
  require(pixels <= 1 << 24, "images {} have more than 2^24 pixels", images.shape());
  Tape& tape = images.tape();
  int* corners = tape.scratch<int>(places).data();
  for (int i = 0; i < places; ++i) corners[i] = (i / grid[3] * width + i % grid[3]) * window.stride;
  int* offsets = tape.scratch<int>(window.height * window.width).data();
  for (int i = 0; i < window.height * window.width; ++i) {
    offsets[i] = i / window.width * width + i % window.width;
  }
  Real* largest = tape.scratch(places).data();

  const auto forward = [&](std::span<Real> y) {
    const Real* plane = images.values().data();
    for (Real* chosen = y.data(); chosen != y.data() + y.size();
         chosen += places, plane += pixels) {
      kernels::for_each(window.height * window.width, places, [=](auto i, auto place) {
        const int pixel = corners[place] + offsets[i];
        const Real value = plane[pixel], so_far = largest[place], so_far_at = chosen[place];
        const bool is_larger = (i == 0) | (value > so_far) | std::isnan(value);
        largest[place] = is_larger ? value : so_far;
        chosen[place] = is_larger ? static_cast<Real>(pixel) : so_far_at;
      });
    }
  };
  return record("largest_pixels", {grid[0], grid[1], places}, {images}, forward, no_gradient);
}

}  // namespace

Pool2d::Pool2d(int kernel, PoolOptions options)
    : kernel_(kernel),
      stride_(options.stride == 0 ? kernel : options.stride),
      padding_(options.padding) {
  require(kernel_ > 0 && stride_ > 0 && padding_ >= 0 && padding_ <= kernel_ / 2,
          "pooling needs a kernel and a stride above 0, and a padding from 0 to half the kernel, "
          "not {}, {} and {}",
          kernel_, stride_, padding_);
}

Var MaxPool2d::forward(Var x) const {
  const Var images = pad_images(x, padding_, -infinity);
  const Shape& shape = images.shape();
  const Window window{kernel_, kernel_, stride_};
  const Shape grid = window.places_in("max_pool2d", shape);
  const Var planes = reshape(images, {shape[0], shape[1], shape[2] * shape[3]});
  return reshape(gather(planes, 2, largest_pixels(images, window, grid)), grid);
}

Var AvgPool2d::forward(Var x) const {
  const Var images = pad_images(x, padding_);
  const Window window{kernel_, kernel_, stride_};
  const Shape grid = window.places_in("avg_pool2d", images.shape());
  const Var windows =
      reshape(unfold(images, window), {grid[0], grid[1], kernel_ * kernel_, grid[2], grid[3]});
  return mean(windows, 2);
}

}  // namespace tapewalk
