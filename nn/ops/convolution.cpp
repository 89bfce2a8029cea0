// A convolution is a matrix product: the weights, a row for each output channel, times the
// unfolded image. The fused op unfolds one image at a time, so that it stays in the cache.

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
  }

  int depth() const { return channels * window.height * window.width; }
  int places() const { return rows * columns; }
  int image_size() const { return channels * height * width; }

  // Calls visit(in_image, in_matrix) with where each row of the matrix starts in both.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (int i = 0; i < window.height; ++i) {
      for (int j = 0; j < window.width; ++j) {
        for (int c = 0; c < channels; ++c) {
          visit((c * height + i) * width + j,
                ((c * window.height + i) * window.width + j) * places());
        }
      }
    }
  }

  // Calls visit(in_image, in_matrix) for each number.
  template <class Visit>
  void for_each_number(const Visit& visit) const {
    for_each_row([&](int in_image, int in_matrix) {
      for (int i = 0; i < rows; ++i) {
        for (int j = 0; j < columns; ++j) {
          visit(in_image + (i * width + j) * window.stride, in_matrix++);
        }
      }
    });
  }

  void unfold(const Real* image, Real* matrix) const {
    if (window.stride > 1) {
      return for_each_number([=](int from, int to) { matrix[to] = image[from]; });
    }
    for_each_row([&](int from, int to) {
      kernels::copy_rows({image + from, width}, rows, columns, {matrix + to, columns});
    });
  }

  // A pixel that was in several windows gets the sum from them all.
  void fold(const Real* matrix, Real* image) const {
    std::fill_n(image, image_size(), 0);
    if (window.stride > 1) {
      return for_each_number([=](int to, int from) { image[to] += matrix[from]; });
    }
    for_each_row([&](int to, int from) {
      kernels::add_rows({matrix + from, columns}, rows, columns, {image + to, width});
    });
  }

  Window window;
  int channels, height, width, rows, columns, size;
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

// Y = W U + b for each unfolded image U. With G = dL/dY: dL/dU = W^T G and dL/dW = G U^T.
class Convolution {
 public:
  Convolution(Var images, Var weight, Window window)
      : images_(images),
        weight_(weight),
        each_("conv2d", images.shape(), window),
        outputs_(weight.shape()[0]) {}

  void forward(Var bias, std::span<Real> y) const {
    const Real* images = images_.values().data();
    const std::span<const Real> biases = bias.values();
    const Matrix w = weights();
    for_each_image(team(), [&](kernels::Task task, Real* unfolded) {
      const std::span<Real> result = y.subspan(task.item * result_size(), result_size());
      each_.unfold(images + task.item * each_.image_size(), unfolded);
      kernels::repeat(biases, {outputs_, each_.places(), 1}, result);
      kernels::add_matmul(w, matrix_of(unfolded), {result.data(), each_.places()});
    });
  }

  // After a max-pool, most of G is 0. A product skips the zeros of its left factor only, so it then
  // works on the transposes.
  void image_gradient(const Real* g, std::span<Real> dx) const {
    const Matrix w = weights();
    for_each_image(team(), [&](kernels::Task task, Real* unfolded) {
      const Matrix gradient = result_of(g, task.item);
      if (kernels::pays_to_skip_zeros(gradient.transposed(), w.columns)) {
        Real* transposed = unfolded + each_.size;
        kernels::matmul(gradient.transposed(), w, nullptr, transposed);
        kernels::transpose({transposed, w.columns}, gradient.columns, w.columns,
                           {unfolded, gradient.columns});
      } else {
        kernels::matmul(w.transposed(), gradient, nullptr, unfolded);
      }
      each_.fold(unfolded, dx.data() + task.item * each_.image_size());
    });
  }

  // A dense G is summed as U G^T, which leaves only the small G to be transposed for each image.
  void weight_gradient(const Real* g, std::span<Real> dw) const {
    const Real* images = images_.values().data();
    const kernels::Team workers = team();
    const int size = static_cast<int>(dw.size());
    const bool is_sparse =
        images_.shape()[0] > 0 && kernels::pays_to_skip_zeros(result_of(g, 0), each_.depth());
    const std::span<Real> sums = images_.tape().scratch((workers.pieces() + 1) * dw.size());
    std::ranges::fill(sums, 0);
    for_each_image(workers, [&](kernels::Task task, Real* unfolded) {
      each_.unfold(images + task.item * each_.image_size(), unfolded);
      const Matrix u = matrix_of(unfolded), gradient = result_of(g, task.item);
      Real* sum = sums.data() + task.piece * dw.size();
      if (is_sparse) return kernels::add_matmul(gradient, u.transposed(), {sum, u.rows});
      kernels::add_matmul(u, gradient.transposed(), {sum, outputs_});
    });
    const std::span<Real> total = is_sparse ? dw : sums.last(size);
    kernels::sum(sums, {1, workers.pieces(), size}, total);
    if (is_sparse) return;
    kernels::transpose({total.data(), outputs_}, each_.depth(), outputs_,
                       {dw.data(), each_.depth()});
  }

 private:
  int result_size() const { return outputs_ * each_.places(); }
  Matrix weights() const { return Matrix::of(weight_.values().data(), outputs_, each_.depth()); }
  Matrix matrix_of(const Real* u) const { return Matrix::of(u, each_.depth(), each_.places()); }
  Matrix result_of(const Real* all, int image) const {
    return Matrix::of(all + image * result_size(), outputs_, each_.places());
  }

  kernels::Team team() const { return {images_.shape()[0], std::int64_t{outputs_} * each_.size}; }

  template <class Work>
  void for_each_image(const kernels::Team& workers, const Work& work) const {
    const std::size_t size = std::size_t{2} * each_.size;  // And room for its transpose.
    const std::span<Real> buffers = images_.tape().scratch(workers.workers() * size);
    workers.run([&](kernels::Task task) { work(task, buffers.data() + task.worker * size); });
  }

  Var images_, weight_;
  Unfolding each_;
  int outputs_;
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
  return record("unfold", {batch, each.depth(), each.places()}, {images}, forward,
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
  const auto forward = [&](std::span<Real> y) { convolution.forward(bias, y); };
  const auto gradient = [=](const Backward& back, std::span<Real> dx) {
    if (back.input == 0) convolution.image_gradient(back.gradient.values().data(), dx);
    if (back.input == 1) convolution.weight_gradient(back.gradient.values().data(), dx);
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
