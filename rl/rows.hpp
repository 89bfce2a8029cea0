#pragma once

#include <algorithm>

#include "autograd/tape.hpp"

namespace tapewalk {

// Some rows of a batch: `count` of them from `first` on, in the batch's own order or in `order`.
struct Rows {
  int first = 0, count = 0;
  const int* order = nullptr;

  int operator[](int i) const { return order == nullptr ? first + i : order[first + i]; }

  // Those rows of a tensor, as a constant on the tape.
  Var of(const Tensor& all, Tape& tape) const {
    const int width = all.shape().without(0).size();
    const auto copy = [&](std::span<Real> y) {
      if (order == nullptr) {
        std::copy_n(all.begin() + first * width, y.size(), y.begin());
        return;
      }
      for (int j = 0; j < width; ++j) {
        for (int i = 0; i < count; ++i) y[i * width + j] = all[order[first + i] * width + j];
      }
    };
    return tape.record("rows", all.shape().with(0, count), {}, copy, no_gradient);
  }

  // The same rows as shards that are small enough for their tape to stay in the processor's cache.
  static constexpr int max_shard = 512;
  int shards() const { return (count + max_shard - 1) / max_shard; }
  Rows shard(int i) const {
    const int size = (count + shards() - 1) / shards();
    return {first + i * size, std::min(size, count - i * size), order};
  }
};

}  // namespace tapewalk
