#include "nn/pooling.hpp"

#include "autograd/custom.hpp"
#include "nn/ops/convolution.hpp"

namespace tapewalk {
namespace {

// The largest pixel at each place of the window: a gather, whose indices are found on the way. A
// NaN counts as largest.
Var max_pool2d(Var images, Window window) {
  const Shape grid = window.places_in("max_pool2d", images.shape());
  const int width = images.shape()[3];
  const int planes = grid[0] * grid[1], pixels = images.shape()[2] * width;
  const int places = grid[2] * grid[3], area = window.height * window.width;
  Tape& tape = images.tape();
  const std::span<int> indices = tape.scratch<int>(grid.size());
  const auto composed = [=](const std::vector<Var>& in) {
    const Var chosen = in[0].tape().constant(Tensor({planes, places}, indices));
    return reshape(gather(reshape(in[0], {planes, pixels}), 1, chosen), grid);
  };

  const auto forward = [&](std::span<Real> y) {
    int* corners = tape.scratch<int>(places).data();
    for (int i = 0; i < places; ++i) {
      corners[i] = (i / grid[3] * width + i % grid[3]) * window.stride;
    }
    int* offsets = tape.scratch<int>(area).data();
    for (int i = 0; i < area; ++i) offsets[i] = i / window.width * width + i % window.width;
    for (int n = 0; n < planes; ++n) {
      const Real* plane = images.values().data() + n * pixels;
      Real* largest = &y[n * places];
      int* chosen = &indices[n * places];
      std::fill_n(largest, places, -infinity);
      std::copy_n(corners, places, chosen);
      kernels::for_each(area, places, [=](auto i, auto place) {
        const int pixel = corners[place] + offsets[i], pixel_so_far = chosen[place];
        const Real value = plane[pixel], so_far = largest[place];
        const bool is_larger = (value > so_far) | std::isnan(value);
        largest[place] = is_larger ? value : so_far;
        chosen[place] = is_larger ? pixel : pixel_so_far;
      });
    }
  };
  const auto gradient = [=](const Backward& back, std::span<Real> dx) {
    const Real* g = back.gradient.values().data();
    for (int n = 0; n < planes; ++n) {
      Real* plane = &dx[n * pixels];
      std::fill_n(plane, pixels, 0);
      for (int i = n * places; i < (n + 1) * places; ++i) plane[indices[i]] += g[i];
    }
  };
  return record_fused("max_pool2d", grid, {images}, forward, gradient, composed);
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
  return max_pool2d(pad_images(x, padding_, -infinity), {kernel_, kernel_, stride_});
}

Var AvgPool2d::forward(Var x) const {
  const Var images = pad_images(x, padding_);
  const Window window{kernel_, kernel_, stride_};
  const Shape grid = window.places_in("avg_pool2d", images.shape());
  if (stride_ == kernel_) {  // Windows that do not overlap need no copies.
    const Var used = slice(slice(images, 2, 0, grid[2] * kernel_), 3, 0, grid[3] * kernel_);
    return reshape(mean(reshape(used, {grid.without(3).size(), kernel_, grid[3], kernel_}), {1, 3}),
                   grid);
  }
  const Var windows =
      reshape(unfold(images, window), {grid[0], grid[1], kernel_ * kernel_, grid[2], grid[3]});
  return mean(windows, 2);
}

}  // namespace tapewalk
