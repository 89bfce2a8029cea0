#include "nn/init.hpp"

#include <cmath>
#include <numeric>

namespace tapewalk {
namespace {

// How many inputs feed one output, and how many outputs one input feeds.
double fan_in(const Shape& shape) {
  require(shape.rank() >= 2, "a weight needs the shape [outputs,inputs,...], not {}", shape);
  return shape.without(0).size();
}
double fan_out(const Shape& shape) { return shape.without(1).size(); }

double xavier_deviation(const Shape& shape) {
  const double inputs = fan_in(shape);
  return std::sqrt(2 / (inputs + fan_out(shape)));
}

// Uniform on (-b, b) has variance b^2 / 3.
Tensor uniform(const Shape& shape, double deviation, Random& random) {
  const double bound = std::numbers::sqrt3 * deviation;
  return Tensor::uniform(shape, -bound, bound, random);
}

Tensor normal(const Shape& shape, double deviation, Random& random) {
  Tensor result = Tensor::normal(shape, random);
  for (Real& value : result) value *= deviation;
  return result;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Tensor xavier_uniform(const Shape& shape, Random& random, double gain) {
  return uniform(shape, gain * xavier_deviation(shape), random);
}

Tensor xavier_normal(const Shape& shape, Random& random, double gain) {
  return normal(shape, gain * xavier_deviation(shape), random);
}

Tensor kaiming_uniform(const Shape& shape, Random& random, double gain) {
  return uniform(shape, gain / std::sqrt(fan_in(shape)), random);
}

Tensor kaiming_normal(const Shape& shape, Random& random, double gain) {
  return normal(shape, gain / std::sqrt(fan_in(shape)), random);
}

// Gram and Schmidt: draw a vector, take away its part along each earlier one, and normalize it.
Tensor orthogonal(const Shape& shape, Random& random, double gain) {
  const int columns = static_cast<int>(fan_in(shape));
  const int rows = shape[0];
  std::vector<std::vector<double>> basis;
  while (std::ssize(basis) < std::min(rows, columns)) {
    std::vector<double> next(std::max(rows, columns));
    for (double& value : next) value = random.normal();
    for (const std::vector<double>& earlier : basis) {
      const double overlap = dot(next, earlier);
      for (std::size_t i = 0; i < next.size(); ++i) next[i] -= overlap * earlier[i];
    }
    const double length = std::sqrt(dot(next, next));
    for (double& value : next) value /= length;
    basis.push_back(std::move(next));
  }
  Tensor result = Tensor::zeros(shape);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      result[i * columns + j] = gain * (rows <= columns ? basis[i][j] : basis[j][i]);
    }
  }
  return result;
}

}  // namespace tapewalk
