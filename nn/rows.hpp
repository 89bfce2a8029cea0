#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "autograd/tape.hpp"

namespace tapewalk {

// Some rows of a data set: `count` of them from `first` on, in the set's own order or in `order`.
struct Rows {
  int first = 0, count = 0;
  const int* order = nullptr;

  int operator[](int i) const { return order == nullptr ? first + i : order[first + i]; }

  // Those rows of a tensor, as a constant on the tape.
  Var of(const Tensor& all, Tape& tape) const {
    const int width = static_cast<int>(all.row(0).size());
    const int* const picks = order == nullptr ? nullptr : order + first;
    int last = picks == nullptr ? first + count - 1 : -1;
    for (int i = 0; picks != nullptr && i < count; ++i) last = std::max(last, picks[i]);
    require(last < all.shape()[0], "a tensor of shape {} has no row {}", all.shape(), last);
    const auto copy = [&, from = all.begin()](std::span<Real> y) {
      if (picks == nullptr) {
        std::copy_n(from + first * width, y.size(), y.begin());
      } else if (width > 8) {
        for (int i = 0; i < count; ++i) std::copy_n(from + picks[i] * width, width, &y[i * width]);
      } else {  // For a few numbers, a call to copy them would cost more than they do.
        for (std::ptrdiff_t j = 0; j < width; ++j) {
          for (std::ptrdiff_t i = 0; i < count; ++i) {
            y[i * width + j] = from[std::ptrdiff_t{picks[i]} * width + j];
          }
        }
      }
    };
    return tape.record("rows", all.shape().with(0, count), {}, copy, no_gradient);
  }
};

// One pass over a data set, in a new order each time:
//   for (const Rows rows : minibatches(count, 64, random)) loss_of(rows.of(inputs, tape)) ...
// The object holds that order, until it is called again.
class Minibatches {
 public:
  // The last one is smaller if `size` does not divide `count`.
  std::span<const Rows> operator()(int count, int size, Random& random) {
    require(count >= 0 && size >= 1, "cannot cut {} rows into minibatches of {}", count, size);
    order_.resize(count);
    std::iota(order_.begin(), order_.end(), 0);
    random.shuffle(order_);
    minibatches_.clear();
    for (int first = 0; first < count; first += std::min(size, count)) {
      minibatches_.push_back({first, std::min(size, count - first), order_.data()});
    }
    return minibatches_;
  }

 private:
  std::vector<int> order_;
  std::vector<Rows> minibatches_;
};

}  // namespace tapewalk
