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
    depth = channels * window.height * window.width, places = rows * columns;
  }

  int image_size() const { return channels * height * width; }

  // Calls copy(in_image, in_matrix) with where each row of the matrix starts in both or, if the
  // window skips pixels, assign(in_image, in_matrix) for each number.
  template <class Copy, class Assign>
  void for_each(const Copy& copy, const Assign& assign) const {
    for (int i = 0; i < window.height; ++i) {
      for (int j = 0; j < window.width; ++j) {
        for (int c = 0; c < channels; ++c) {
          const int corner = (c * height + i) * width + j;
          int next = ((c * window.height + i) * window.width + j) * places;
          if (window.stride == 1) copy(corner, next);
          for (int r = 0; r < rows && window.stride > 1; ++r) {
            for (int s = 0; s < columns; ++s)
              assign(corner + (r * width + s) * window.stride, next++);
          }
        }
      }
    }
  }

  void unfold(const Real* image, Real* matrix) const {
    for_each(
        [&](int from, int to) {
          kernels::copy_rows({image + from, width}, rows, columns, {matrix + to, columns});
        },
        [=](int from, int to) { matrix[to] = image[from]; });
  }

  // A pixel that was in several windows gets the sum from them all.
  void fold(const Real* matrix, Real* image) const {
    std::fill_n(image, image_size(), 0);
    for_each(
        [&](int to, int from) {
          kernels::add_rows({matrix + from, columns}, rows, columns, {image + to, width});
        },
        [=](int to, int from) { image[to] += matrix[from]; });
  }

  Window window;
  int channels, height, width, rows, columns, size, depth, places;
};

// It and unfold are each other's rule.
Var fold(Var x, const Shape& images, Window window) {
  const Unfolding each("fold", images, window);
  const auto forward = [&](std::span<Real> y) {
    for (int n = 0; n < images[0]; ++n) {
      each.fold(x.values().data() + n * each.size, y.data() + n * each.image_size());
    }
  };
  return record("fold", images, {x}, forward,
                [=](const Backward& back) { return unfold(back.gradient, window); });
}

// x [count, rows, columns] -> y [count, columns, rows]
Real* transpose_each(const Real* x, int count, int rows, int columns, Real* y) {
  for (int at = 0; at < count * rows * columns; at += rows * columns) {
    if (rows == 1) std::copy_n(x + at, columns, y + at);
    if (rows > 1) kernels::transpose({x + at, columns}, rows, columns, {y + at, rows});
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
        unfold(image, unfolded);
        kernels::repeat(bias, {outputs_, places, 1}, {result, bias.size() * places});
        kernels::add_matmul(w, Matrix::of(unfolded, depth, places), {result, places});
      });
    }
    const Real* w = transpose_each(weights().data, 1, outputs_, depth, scratch(weight_.size()));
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
    const Matrix w = weights();
    for_each_image(room(), [&](kernels::Task task, const Real* /*image*/, Real* pixels) {
      Real* patches = pixels + aligned(image_size());
      std::fill_n(pixels, image_size(), 0);
      for (int top = 0; top < rows; top += rows_at_once_) {
        const int count = std::min(rows_at_once_, rows - top) * columns;
        kernels::matmul(part_of(g, task.item, top * columns, count).transposed(), w, nullptr,
                        patches);
        for_each_run(top, pixels, patches, [&](auto in_image, auto in_patches) {
          kernels::add_rows({in_patches.data, depth}, columns, window.width * channels, in_image);
        });
      }
      transpose_each(pixels, 1, height * width, channels, dx + task.item * image_size());
    });
  }

  void weight_gradient(const Real* g, Real* dw) const {
    const std::size_t each = weight_.size(), pieces = team().pieces();
    Real *sums = scratch(pieces * each), *total = scratch(each);
    std::fill_n(sums, pieces * each, 0);
    for_each_image(room(), [&](kernels::Task task, const Real* image, Real* buffer) {
      with_patches(image, buffer, [&](const Matrix& patches, int first) {
        kernels::add_matmul(part_of(g, task.item, first, patches.rows), patches,
                            {sums + task.piece * each, depth});
      });
    });
    kernels::sum({sums, pieces * each}, {1, team().pieces(), weight_.size()}, {total, each});
    transpose_each(total, outputs_, window.height * window.width, channels, dw);
  }

 private:
  static int aligned(int count) { return (count + 15) / 16 * 16; }
  Real* scratch(std::size_t count) const { return images_.tape().scratch(count).data(); }
  kernels::Team team() const { return {images_.shape()[0], std::int64_t{outputs_} * size}; }

  // For an image, the patches of `rows_at_once_` rows of places, and their results.
  int room() const {
    return aligned(image_size()) + aligned(rows_at_once_ * columns * (depth + outputs_));
  }

  Matrix weights() const {
    Real* w = scratch(weight_.size());
    transpose_each(weight_.values().data(), outputs_, channels, window.height * window.width, w);
    return Matrix::of(w, outputs_, depth);
  }

  Matrix part_of(const Real* g, int image, int first, int count) const {
    return {g + image * outputs_ * places + first, outputs_, count, places, 1};
  }

  template <class Work>
  void for_each_image(std::size_t room_each, const Work& work) const {
    const Real* images = images_.values().data();
    Real* buffers = scratch(team().workers() * room_each);
    team().run([&](kernels::Task task) {
      work(task, images + task.item * image_size(), buffers + task.worker * room_each);
    });
  }

  // Calls visit(in_image, in_patches) with the runs of one row of the window at one row of places.
  template <class Visit>
  void for_each_run(int top, Real* pixels, Real* patches, const Visit& visit) const {
    for (int r = top; r < std::min(rows, top + rows_at_once_); ++r, patches += columns * depth) {
      for (int i = 0; i < window.height; ++i) {
        visit(kernels::Rows<Real>{pixels + (r * window.stride + i) * width * channels,
                                  window.stride * channels},
              kernels::Rows<Real>{patches + i * window.width * channels, depth});
      }
    }
  }

  // Calls use(patches, first place) for each part of P.
  template <class Use>
  void with_patches(const Real* image, Real* pixels, const Use& use) const {
    transpose_each(image, 1, channels, height * width, pixels);
    Real* patches = pixels + aligned(image_size());
    for (int top = 0; top < rows; top += rows_at_once_) {
      for_each_run(top, pixels, patches, [&](auto in_image, auto in_patches) {
        kernels::copy_rows({in_image.data, in_image.step}, columns, window.width * channels,
                           in_patches);
      });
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
      each.unfold(images.values().data() + n * each.image_size(), y.data() + n * each.size);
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
