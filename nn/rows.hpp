#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "autograd/tape.hpp"

namespace tapewalk {

// A row is often a few numbers, and a call to std::copy would cost more than they do.
TAPEWALK_INLINE void copy_row(const Real* from, std::span<Real> to) {
  const std::size_t size = to.size();
  const auto copy_both_ends = [=](std::size_t count) {
    std::memcpy(to.data(), from, count * sizeof(Real));
    std::memcpy(to.data() + size - count, from + size - count, count * sizeof(Real));
  };
  if (size == 1) {
    to[0] = from[0];
  } else if (size == 2 || size == 3) {
    copy_both_ends(2);
  } else if (size >= 4 && size <= 8) {
    copy_both_ends(4);
  } else {
    std::copy_n(from, size, to.data());
  }
}

// Some rows of a data set: `count` of them from `first` on, in the set's own order or in `order`.
struct Rows {
  int first = 0, count = 0;
  const int* order = nullptr;

  int operator[](int i) const { return order == nullptr ? first + i : order[first + i]; }

  // Those rows of a tensor, as a constant on the tape.
  Var of(const Tensor& all, Tape& tape) const {
    const auto copy = [&](std::span<Real> y) {
      const int rows = all.shape()[0];
      const std::size_t width = all.row(0).size();
      const Real* from = all.begin();
      const auto check = [&](int row) {
        if (row >= rows) fail("a tensor of shape {} has no row {}", all.shape(), +row);
      };
      if (order == nullptr) {
        check(first + count - 1);
        std::copy_n(from + first * width, y.size(), y.begin());
        return;
      }
      for (Real* to = y.data(); const int row : std::span(order + first, count)) {
        check(row);
        copy_row(from + row * width, {to, width});
        to += width;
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
