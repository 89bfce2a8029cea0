#pragma once

#include <string>
#include <utility>

#include "autograd/epoch.hpp"
#include "autograd/tensor.hpp"

namespace tapewalk {

// A tensor that is learned. A tape reads it in place, without a copy, and so must know if it
// changes: that is why writing goes through edit().
class Parameter {
 public:
  explicit Parameter(Tensor value) : value_(std::move(value)) {}
  Parameter(const Parameter&) = default;
  Parameter& operator=(const Parameter&) = default;

  const Tensor& value() const { return value_; }
  const Shape& shape() const { return value_.shape(); }
  const Epoch& epoch() const { return epoch_; }

  // Use the reference at once; do not keep it.
  Tensor& edit() {
    epoch_.advance();
    return value_;
  }

 private:
  Tensor value_;
  Epoch epoch_;
};

struct NamedParameter {
  std::string name;
  Parameter* parameter;
};

}  // namespace tapewalk
