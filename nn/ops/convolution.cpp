// A convolution is a matrix product: the weights, a row for each output channel, times the
// unfolded image. The fused op unfolds a little at a time, so that it stays in the cache.

#include "nn/ops/convolution.hpp"

#include "autograd/custom.hpp"

namespace tapewalk {
namespace {

using kernels::Matrix;

// Where each number of one image goes in its unfolded matrix [depth, places].
struct Unfolding {
  Unfolding(const char* op, const Shape& images, Window sliding) : window(sliding) {
    const Shape grid = window.places_in(op, images);
    channels = images[1], height = images[2], width = images[3], rows = grid[2], columns = grid[3];
    size = Shape(channels, window.height, window.width, rows, columns).size();
    area = window.height * window.width, depth = channels * area, places = rows * columns;
    image_size = channels * height * width;
  }

  // Calls move(in_image, rows, columns, in_matrix) for blocks that make up the matrix.
  template <class Pixel, class Number, class Move>
  void for_each_block(Pixel* image, Number* matrix, const Move& move) const {
    using InImage = kernels::Rows<Pixel>;
    using InMatrix = kernels::Rows<Number>;
    for (int i = 0; i < area; ++i) {
      Pixel* corner = image + i / window.width * width + i % window.width;
      for (int c = 0; c < channels; ++c, corner += height * width) {
        Number* row = matrix + (c * area + i) * places;
        if (window.stride == 1) move(InImage{corner, width}, rows, columns, InMatrix{row, columns});
        for (int r = 0; window.stride > 1 && r < rows; ++r, row += columns) {
          move(InImage{corner + r * window.stride * width, window.stride}, columns, 1,
               InMatrix{row, 1});
        }
      }
    }
  }

  Window window;
  int channels, height, width, rows, columns, size, area, depth, places, image_size;
};

// It and unfold are each other's rule. A pixel that was in several windows gets the sum from all.
Var fold(Var x, const Shape& images, Window window) {
  const Unfolding each("fold", images, window);
  const auto forward = [&](std::span<Real> y) {
    std::ranges::fill(y, 0);
    for (int n = 0; n < images[0]; ++n) {
      each.for_each_block(y.data() + n * each.image_size, x.values().data() + n * each.size,
                          [](auto to, int rows, int columns, auto from) {
                            kernels::add_rows(from, rows, columns, to);
                          });
    }
  };
  return record("fold", images, {x}, forward,
                [=](const Backward& back) { return unfold(back.gradient, window); });
}

// Each of the matrices [rows, columns] among x's numbers, transposed into y.
const Real* transposed(const Real* x, int size, int rows, int columns, Real* y) {
  if (rows <= 1 || columns <= 1) return std::copy_n(x, size, y) - size;
  for (int at = 0; at < size; at += rows * columns) {
    kernels::transpose({x + at, columns}, rows, columns, {y + at, rows});
  }
  return y;
}

// The patches P [places, depth] are the unfolded image, transposed and with the channels last. A
// row of a window is then one run of numbers, whatever the stride. With the weights in that order,
// Y^T = P W^T + b. With G = dL/dY, whose zeros a product can skip: dL/dP = G^T W and dL/dW = G P.
class Convolution : Unfolding {
 public:
  Convolution(Var images, Var weight, Window sliding)
      : Unfolding("conv2d", images.shape(), sliding),
        images_(images),
        weight_(weight),
        outputs_(weight.shape()[0]),
        rows_at_once_(std::clamp(100'000 / std::max(1, columns * depth), 1, rows)) {}

  // A few output channels would not fill the vectors of Y^T, so then it is Y = W U + b.
  void forward(std::span<const Real> bias, Real* y) const {
    if (window.stride == 1 && outputs_ < 32) {
      const Matrix w = Matrix::of(weight_.values().data(), outputs_, depth);
      return for_each_image(size, [&](kernels::Task task, const Real* image, Real* unfolded) {
        Real* result = y + task.item * outputs_ * places;
        for_each_block(image, unfolded, kernels::copy_rows);
        kernels::fill_rows({bias.data(), 1}, outputs_, places, result);
        kernels::add_matmul(w, Matrix::of(unfolded, depth, places), {result, places});
      });
    }
    const Real* w = transposed(weights(), weight_.size(), outputs_, depth, scratch(weight_.size()));
    for_each_image(room(), [&](kernels::Task task, const Real* image, Real* buffer) {
      Real* result = buffer + room() - rows_at_once_ * columns * outputs_;
      with_patches(image, buffer, [&](const Matrix& patches, int first) {
        kernels::matmul(patches, Matrix::of(w, depth, outputs_), bias.data(), result);
        kernels::transpose({result, outputs_}, patches.rows, outputs_,
                           {y + task.item * outputs_ * places + first, places});
      });
    });
  }

  void image_gradient(const Real* g, Real* dx) const {
    const Matrix w = Matrix::of(weights(), outputs_, depth);
    for_each_image(room(), [&](kernels::Task task, const Real* /*image*/, Real* pixels) {
      Real* patches = pixels + aligned(image_size);
      std::fill_n(pixels, image_size, 0);
      for (int top = 0; top < rows; top += rows_at_once_) {
        kernels::matmul(part_of(g, task.item, top).transposed(), w, nullptr, patches);
        for_each_run(top, pixels, patches, [](auto to, int count, int length, auto from) {
          kernels::add_rows(from, count, length, to);
        });
      }
      transposed(pixels, image_size, height * width, channels, dx + task.item * image_size);
    });
  }

  void weight_gradient(const Real* g, Real* dw) const {
    const std::size_t each = weight_.size(), pieces = team().pieces();
    Real *sums = scratch(pieces * each), *total = scratch(each);
    std::fill_n(sums, pieces * each, 0);
    for_each_image(room(), [&](kernels::Task task, const Real* image, Real* buffer) {
      with_patches(image, buffer, [&](const Matrix& patches, int first) {
        kernels::add_matmul(part_of(g, task.item, first / columns), patches,
                            {sums + task.piece * each, depth});
      });
    });
    kernels::sum({sums, pieces * each}, {1, team().pieces(), weight_.size()}, {total, each});
    transposed(total, weight_.size(), area, channels, dw);
  }

 private:
  static int aligned(int count) { return (count + 15) / 16 * 16; }
  Real* scratch(std::size_t count) const { return images_.tape().scratch(count).data(); }
  kernels::Team team() const { return {images_.shape()[0], std::int64_t{outputs_} * size}; }

  // For an image, the patches of `rows_at_once_` rows of places, and their results.
  int room() const {
    return aligned(image_size) + aligned(rows_at_once_ * columns * (depth + outputs_));
  }

  const Real* weights() const {
    return transposed(weight_.values().data(), weight_.size(), channels, area,
                      scratch(weight_.size()));
  }

  Matrix part_of(const Real* g, int image, int top) const {
    const Matrix whole = Matrix::of(g + image * outputs_ * places, outputs_, places);
    return whole.part(0, top * columns, outputs_, std::min(rows_at_once_, rows - top) * columns);
  }

  template <class Work>
  void for_each_image(std::size_t room_each, const Work& work) const {
    const Real* images = images_.values().data();
    Real* buffers = scratch(team().workers() * room_each);
    team().run([&](kernels::Task task) {
      work(task, images + task.item * image_size, buffers + task.worker * room_each);
    });
  }

  // As for_each_block. Each block is one row of the window, at one row of places.
  template <class Pixel, class Move>
  void for_each_run(int top, Pixel* pixels, Real* patches, const Move& move) const {
    const int run = window.width * channels;
    for (int r = top; r < std::min(rows, top + rows_at_once_); ++r, patches += columns * depth) {
      for (int i = 0; i < window.height; ++i) {
        Pixel* first = pixels + (r * window.stride + i) * width * channels;
        move(kernels::Rows<Pixel>{first, window.stride * channels}, columns, run,
             kernels::Rows<Real>{patches + i * run, depth});
      }
    }
  }

  // Calls use(patches, first place) for each part of P.
  template <class Use>
  void with_patches(const Real* image, Real* buffer, const Use& use) const {
    const Real* pixels = transposed(image, image_size, channels, height * width, buffer);
    Real* patches = buffer + aligned(image_size);
    for (int top = 0; top < rows; top += rows_at_once_) {
      for_each_run(top, pixels, patches, kernels::copy_rows);
      use(Matrix::of(patches, std::min(rows_at_once_, rows - top) * columns, depth), top * columns);
    }
  }

  Var images_, weight_;
  int outputs_, rows_at_once_;
};

}  // namespace

Shape Window::places_in(const char* op, const Shape& images) const {
  require(images.rank() == 4, "{}: images are [batch,channels,height,width], not {}", op, images);
  require(height > 0 && width > 0 && stride > 0,
          "{}: a window of {} by {} cannot move in steps of {}", op, height, width, stride);
  require(height <= images[2] && width <= images[3],
          "{}: a window of {} by {} does not fit in images {}", op, height, width, images);
  return {images[0], images[1], (images[2] - height) / stride + 1,
          (images[3] - width) / stride + 1};
}

Var pad_images(Var images, Integer padding, Real value) {
  require(images.shape().rank() == 4, "images are [batch,channels,height,width], not {}",
          images.shape());
  return pad(pad(images, 3, padding, padding, value), 2, padding, padding, value);
}

Var unfold(Var images, Window window) {
  const Unfolding each("unfold", images.shape(), window);
  const int batch = images.shape()[0];
  const auto forward = [&](std::span<Real> y) {
    for (int n = 0; n < batch; ++n) {
      each.for_each_block(images.values().data() + n * each.image_size, y.data() + n * each.size,
                          kernels::copy_rows);
    }
  };
  return record("unfold", {batch, each.depth, each.places}, {images}, forward,
                [=](const Backward& back) { return fold(back.gradient, images.shape(), window); });
}

Var conv2d(Var images, Var weight, Var bias, Integer stride) {
  const Shape& w = weight.shape();
  require(images.shape().rank() == 4 && w.rank() == 4 && images.shape()[1] == w[1] &&
              bias.shape() == Shape{w[0]},
          "conv2d: images [batch,in,height,width], weight [out,in,height,width] and bias [out] do "
          "not fit: they are {}, {} and {}",
          images.shape(), w, bias.shape());
  const Window window{w[2], w[3], stride};
  const Shape shape = window.places_in("conv2d", images.shape()).with(1, w[0]);
  const auto composed = [=](const std::vector<Var>& in) {
    const Var rows = reshape(in[1], {shape[1], in[1].shape().without(0).size()});
    return reshape(matmul(rows, unfold(in[0], window)) + reshape(in[2], {shape[1], 1}), shape);
  };

  const Convolution convolution(images, weight, window);
  const auto forward = [&](std::span<Real> y) { convolution.forward(bias.values(), y.data()); };
  const auto gradient = [=](const Backward& back, std::span<Real> dx) {
    if (back.input == 0) convolution.image_gradient(back.gradient.values().data(), dx.data());
    if (back.input == 1) convolution.weight_gradient(back.gradient.values().data(), dx.data());
    if (back.input == 2) {
      const kernels::Around channels = around(shape, 1);
      const std::span<Real> planes = bias.tape().scratch(channels.outer * channels.length);
      kernels::sum(back.gradient.values(), {channels.outer * channels.length, channels.inner, 1},
                   planes);
      kernels::sum(planes, {1, channels.outer, channels.length}, dx);
    }
  };
  return record_fused("conv2d", shape, {images, weight, bias}, forward, gradient, composed);
}

}  // namespace tapewalk
