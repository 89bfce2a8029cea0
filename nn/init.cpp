#include "nn/init.hpp"

#include <cmath>

#include "autograd/kernels/loops.hpp"

namespace tapewalk {
namespace {

// How many inputs feed one output, and how many outputs one input feeds.
double fan_in(const Shape& shape) {
  require(shape.rank() >= 2, "a weight needs the shape [outputs,inputs,...], not {}", shape);
  return shape.without(0).size();
}
double fan_out(const Shape& shape) { return shape.without(1).size(); }

double xavier_stddev(const Shape& shape) {
  const double inputs = fan_in(shape);
  return std::sqrt(2 / (inputs + fan_out(shape)));
}

// Uniform on (-b, b) has variance b^2 / 3.
Tensor uniform(const Shape& shape, double stddev, Random& random) {
  const double bound = std::numbers::sqrt3 * stddev;
  return Tensor::uniform(shape, -bound, bound, random);
}

Tensor normal(const Shape& shape, double stddev, Random& random) {
  Tensor result = Tensor::normal(shape, random);
  for (Real& value : result) value *= stddev;
  return result;
}

// Takes from each of some rows its parts along the rows before them, which are orthonormal.
void remove_overlaps(const Real* earlier, int count, Real* rows, int height, int length) {
  std::vector<Real> overlaps(static_cast<std::size_t>(height) * count);
  const auto basis = kernels::Matrix::of(earlier, count, length);
  kernels::matmul(kernels::Matrix::of(rows, height, length), basis.transposed(), nullptr,
                  overlaps.data());
  kernels::map(std::negate(), overlaps, overlaps);
  kernels::add_matmul(kernels::Matrix::of(overlaps.data(), height, count), basis, {rows, length});
}

// Gram and Schmidt's method, by halves so that its work is done in large matrix products.
void orthonormalize(Real* rows, int count, int length) {
  if (count == 1) {
    const std::span<Real> row(rows, length);
    const double size = std::sqrt(kernels::sum_of_squares(row));
    for (Real& value : row) value /= size;
  } else if (count > 1) {
    Real* second_half = rows + count / 2 * length;
    orthonormalize(rows, count / 2, length);
    remove_overlaps(rows, count / 2, second_half, count - count / 2, length);
    orthonormalize(second_half, count - count / 2, length);
  }
}

}  // namespace

Tensor default_uniform(const Shape& shape, int inputs, Random& random) {
  require(inputs > 0, "a layer needs at least one input, not {}", inputs);
  const double bound = 1 / std::sqrt(inputs);
  return Tensor::uniform(shape, -bound, bound, random);
}

Tensor xavier_uniform(const Shape& shape, Random& random, double gain) {
  return uniform(shape, gain * xavier_stddev(shape), random);
}

Tensor xavier_normal(const Shape& shape, Random& random, double gain) {
  return normal(shape, gain * xavier_stddev(shape), random);
}

Tensor kaiming_uniform(const Shape& shape, Random& random, double gain) {
  return uniform(shape, gain / std::sqrt(fan_in(shape)), random);
}

Tensor kaiming_normal(const Shape& shape, Random& random, double gain) {
  return normal(shape, gain / std::sqrt(fan_in(shape)), random);
}

// A second pass removes what rounding has left of the overlaps.
Tensor orthogonal(const Shape& shape, Random& random, double gain) {
  const int columns = static_cast<int>(fan_in(shape));
  const int count = std::min(shape[0], columns);
  const int length = std::max(shape[0], columns);
  Tensor basis = Tensor::normal({count, length}, random);
  for (int pass = 0; pass < 2; ++pass) orthonormalize(basis.begin(), count, length);
  for (Real& value : basis) value *= gain;

  Tensor result(shape, basis);
  if (shape[0] > columns) {
    kernels::transpose({basis.begin(), length}, count, length, {result.begin(), count});
  }
  return result;
}

}  // namespace tapewalk
