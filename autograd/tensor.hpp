#pragma once

#include <span>
#include <vector>

#include "autograd/shape.hpp"
#include "base/aligned.hpp"
#include "base/random.hpp"
#include "base/real.hpp"

namespace tapewalk {

// Plain data: a shape, and its numbers row by row. A Tensor knows nothing of gradients; to compute
// with one, put it on a Tape.
class Tensor {
 public:
  Tensor() = default;  // Empty, of shape [0].
  Tensor(const Shape& shape, std::span<const Real> values);
  Tensor(const Shape& shape, std::initializer_list<Real> values);

  static Tensor zeros(const Shape& shape) { return full(shape, 0); }
  static Tensor ones(const Shape& shape) { return full(shape, 1); }
  static Tensor full(const Shape& shape, Real value);
  static Tensor vector(const std::vector<Real>& values);
  static Tensor uniform(const Shape& shape, double low, double high, Random& random);
  static Tensor normal(const Shape& shape, Random& random);

  const Shape& shape() const { return shape_; }
  int size() const { return shape_.size(); }
  bool operator==(const Tensor&) const = default;

  // Elements by their number in row order. As with std::vector, the number is not checked.
  Real& operator[](int flat) { return values_[flat]; }
  Real operator[](int flat) const { return values_[flat]; }

  // Of a matrix, row i; in general, all that has index i on the first axis. Not checked either.
  std::span<Real> row(int i) { return {begin() + i * row_size_, row_size_}; }
  std::span<const Real> row(int i) const { return {begin() + i * row_size_, row_size_}; }

  // Keeps the memory, and the elements in row order. Any new ones are zero.
  void resize(const Shape& shape);

  // These make a Tensor a range: it works in a for loop and converts to a std::span.
  using value_type = Real;
  using const_iterator = const Real*;
  Real* begin() { return values_.data(); }
  Real* end() { return values_.data() + values_.size(); }
  const Real* begin() const { return values_.data(); }
  const Real* end() const { return values_.data() + values_.size(); }

  // Nested brackets, as NumPy prints. The middle of a long axis is left out.
  std::string to_string() const;

 private:
  Shape shape_{0};
  std::size_t row_size_ = 1;
  AlignedVector<Real> values_;
};

}  // namespace tapewalk

template <>
struct fmt::formatter<tapewalk::Tensor> : tapewalk::PrintsAsString {};
