#include "autograd/tensor.hpp"

#include <algorithm>

namespace tapewalk {
namespace {

std::string nested(std::span<const Real> values, const Shape& shape, int depth) {
  if (shape.rank() == 0) return fmt::format("{:.6g}", values[0]);
  const Shape inner = shape.without(0);
  const std::string separator = inner.rank() == 0 ? ", " : ",\n" + std::string(depth + 1, ' ');
  std::string text = "[";
  for (int i = 0; i < shape[0]; ++i) {
    if (i > 0) text += separator;
    if (i == 3 && shape[0] > 10) {
      text += "..." + separator;
      i = shape[0] - 3;
    }
    text += nested(values.subspan(i * inner.size(), inner.size()), inner, depth + 1);
  }
  return text + "]";
}

}  // namespace

Tensor::Tensor(const Shape& shape, std::span<const Real> values) {
  require(std::ssize(values) == shape.size(), "a tensor of shape {} needs {} values, not {}", shape,
          shape.size(), values.size());
  resize(shape);
  std::copy(values.begin(), values.end(), begin());
}

Tensor::Tensor(const Shape& shape, std::initializer_list<Real> values)
    : Tensor(shape, std::span(values.begin(), values.size())) {}

Tensor Tensor::full(const Shape& shape, Real value) {
  Tensor result;
  result.resize(shape);
  std::fill(result.begin(), result.end(), value);
  return result;
}

Tensor Tensor::vector(const std::vector<Real>& values) {
  return {Shape{static_cast<int>(values.size())}, values};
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

std::string Tensor::to_string() const { return nested(*this, shape_, 0); }

}  // namespace tapewalk
