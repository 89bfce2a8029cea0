#pragma once

// Loops over arrays whose numbers do not lie side by side: a slice, a transpose, a broadcast.

#include <array>

#include "autograd/kernels/kernels.hpp"
#include "base/function_ref.hpp"

namespace tapewalk::kernels {

// Where an array's numbers are, in row order. Three columns of a [5,8] matrix are
// Strided(first, 3).repeat(5, 8), and one row that stands for five is Strided(row, 8).repeat(5, 0).
struct Strided {
  struct Axis {
    int length, step;
  };

  Strided() = default;
  Strided(const Real* first, int count)
      : data(const_cast<Real*>(first)), size(count), axes{{{count, 1}}} {}
  Strided(In numbers) : Strided(numbers.data(), static_cast<int>(numbers.size())) {}

  // Adds an outer axis: all that there is so far, `length` times, each `step` further on.
  Strided& repeat(int length, int step) {
    if (length == 1) return *this;
    Axis& last = axes[rank - 1];
    if (size == 1 && step == 0) last.step = 0;
    if (step == last.length * last.step) {
      last.length *= length;
    } else {
      axes[rank++] = {length, step};
    }
    size *= length;
    return *this;
  }

  bool is_contiguous() const { return rank == 1 && axes[0].step == 1; }
  bool has_repeats() const;
  bool is_sum() const { return data != nullptr && has_repeats(); }  // Said of a result.
  Real* address_of(int element) const;

  Real* data = nullptr;
  int size = 0, rank = 1;
  std::array<Axis, 6>
      axes{};  // The innermost first, whose step is 0 or 1. Those that can be merged are.
};

// Calls loop(blocks, rows, columns) on the same block of all the operands, until all elements are
// done. The first `inputs` are read, and the others written. Rows of a good length are used where
// they lie; anything else passes through a buffer that stays in the L1 cache.
// A result with repeats is a sum, to which the loop must add. One with no data is dropped.
using BlockLoop = FunctionRef<const Rows<Real>*, int, int>;
inline constexpr int most_operands = 50;
void for_each_block(std::span<const Strided> operands, int inputs, const BlockLoop& loop);

// `to` has as many elements as `from`, and is evenly spaced rows.
void copy(const Strided& from, const Strided& to);
void add(const Strided& from, const Strided& to);

}  // namespace tapewalk::kernels
