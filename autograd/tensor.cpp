#include "autograd/tensor.hpp"

#include <algorithm>
#include <cmath>

namespace tapewalk {

Tensor::Tensor(const Shape& shape, std::span<const Real> values) {
  require(std::ssize(values) == shape.size(), "a tensor of shape {} needs {} values, not {}", shape,
          shape.size(), values.size());
  resize(shape);
  std::copy(values.begin(), values.end(), begin());
}

Tensor::Tensor(const Shape& shape, std::initializer_list<Real> values)
    : Tensor(shape, std::span(values.begin(), values.size())) {}

Tensor& Tensor::operator=(Tensor&& other) noexcept {
  shape_ = std::exchange(other.shape_, Shape(0));
  row_size_ = std::exchange(other.row_size_, 1);
  values_ = std::exchange(other.values_, AlignedVector<Real>());
  return *this;
}

Tensor Tensor::full(const Shape& shape, Real value) {
  Tensor result;
  result.resize(shape);
  std::fill(result.begin(), result.end(), value);
  return result;
}

Tensor Tensor::vector(const std::vector<Real>& values) { return {Shape(values.size()), values}; }

Tensor Tensor::arange(double begin, double end, double step) {
  const double count = std::ceil((end - begin) / step);
  require(std::abs(count) <= Shape::max_size,
          "arange: there are too many steps of {} from {} to {}", step, begin, end);
  Tensor result = zeros({std::max(0, static_cast<int>(count))});
  for (int i = 0; i < result.size(); ++i) result[i] = begin + i * step;
  return result;
}

Tensor Tensor::eye(Integer side) {
  Tensor result = zeros({side, side});
  for (int i = 0; i < side; ++i) result(i, i) = 1;
  return result;
}

Tensor Tensor::uniform(const Shape& shape, double low, double high, Random& random) {
  Tensor result = zeros(shape);
  for (Real& value : result) value = random.uniform(low, high);
  return result;
}

Tensor Tensor::normal(const Shape& shape, Random& random) {
  Tensor result = zeros(shape);
  for (Real& value : result) value = random.normal();
  return result;
}

void Tensor::resize(const Shape& shape) {
  values_.resize(shape.size());
  row_size_ = shape.rank() == 0 ? 1 : shape.without(0).size();
  shape_ = shape;
}

int Tensor::place_of(std::initializer_list<int> indices) const {
  require(std::ssize(indices) == shape_.rank(), "a tensor of shape {} takes {} indices, not {}",
          shape_, shape_.rank(), indices.size());
  int place = 0;
  int axis = 0;
  for (const int index : indices) {
    require(index >= 0 && index < shape_[axis], "index {} is not inside axis {} of {}", index, axis,
            shape_);
    place = place * shape_[axis++] + index;
  }
  return place;
}

}  // namespace tapewalk
