// Kernels that are made of the others. Each takes a block at a time, so that what one step writes
// is still in the L1 cache when the next reads it.

#include <array>

#include "autograd/kernels/loops.hpp"
#include "autograd/kernels/simd_math.hpp"
#include "base/aligned.hpp"

namespace tapewalk::kernels {
namespace {

constexpr int block_size = most_softmax_columns;

// A run this long is worth a call of its own. Shorter ones are first written out side by side.
constexpr int long_run = 128;

// Calls use(part, first, count) for pieces of x repeated along the axis, from element `first` on.
// A part is all `count` numbers, or the one number that they all are.
template <class Use>
void for_each_repeated(In x, Around axis, const Use& use) {
  const auto [outer, length, inner] = axis;
  alignas(cache_line) std::array<Real, block_size> buffer;
  const auto repeated = [&](In part, Around along) -> In {
    const Out copies(buffer.data(), part.size() * along.length);
    repeat(part, along, copies);
    return copies;
  };

  const int size = length * inner;
  if (inner == 1 || size < long_run) {
    const int step = size < long_run ? block_size / size : 1;
    for (int i = 0; i < outer; i += step) {
      const int count = std::min(step, outer - i);
      const In part = x.subspan(i * inner, count * inner);
      use(part.size() == 1 ? part : repeated(part, {count, length, inner}), i * size, count * size);
    }
    return;
  }
  const int step = inner < long_run ? std::min(block_size / 2 / inner, length) : 1;
  for (int i = 0; i < outer; ++i) {
    const In row = x.subspan(i * inner, inner);
    const In part = step == 1 ? row : repeated(row, {1, step, inner});
    for (int j = 0; j < length; j += step) {
      const int count = std::min(step, length - j) * inner;
      use(part.first(count), (i * length + j) * inner, count);
    }
  }
}

// Calls work(first, count, block, buffer) for blocks of an array that are whole along the axis,
// from element `first` on. The buffer has room for a number for each of the block's lines.
template <class Work>
void for_each_block(Around axis, const Work& work) {
  const int size = axis.length * axis.inner;
  if (size == 0) return;
  const int step = std::max(1, block_size / size);
  split(axis.outer, std::max(16, elements_per_thread / size) * 2, [&](int start, int outer) {
    std::array<Real, block_size> buffer;
    for (int i = start; i < start + outer; i += step) {
      const Around block{std::min(step, start + outer - i), axis.length, axis.inner};
      work(i * size, block.outer * size, block, Out(buffer.data(), block.outer * block.inner));
    }
  });
}

const auto subtract = [](Real a, Real b) { return a - b; };
const auto multiply = [](Real a, Real b) { return a * b; };
const auto exponential = [](Real x) { return simd::exp_of_negative(x); };

}  // namespace

void map_in_parts(const std::function<void(In, In, Out)>& part, In a, In b, Around axis, Out y) {
  if (a.size() == 1 || b.size() == 1) return part(a, b, y);
  const bool repeats_a = a.size() < b.size();
  for_each_repeated(repeats_a ? a : b, axis, [&](In copies, int first, int count) {
    const In other = (repeats_a ? b : a).subspan(first, count);
    part(repeats_a ? copies : other, repeats_a ? other : copies, y.subspan(first, count));
  });
}

// Taking the largest from every x leaves the softmax the same, and keeps e^x at most 1.
void softmax(In x, Around axis, Result result, Out y) {
  for_each_block(axis, [&](int first, int count, Around block, Out line) {
    const In in = x.subspan(first, count);
    const Out out = y.subspan(first, count);
    std::array<Real, block_size> largest_buffer;
    const Out largest(largest_buffer.data(), line.size());
    max(in, block, largest);
    map(subtract, in, largest, block, out);
    map(exponential, out, out);
    sum(out, block, line);
    if (result == Result::probabilities) {
      map([](Real total) { return 1 / total; }, line, line);
      map(multiply, out, line, block, out);
    } else {
      map([](Real total) { return simd::log(total); }, line, line);
      map(subtract, in, largest, block, out);
      map(subtract, out, line, block, out);
    }
  });
}

void softmax_gradient(In y, In dy, Around axis, Result result, Out dx) {
  for_each_block(axis, [&](int first, int count, Around block, Out line) {
    const In values = y.subspan(first, count);
    const In gradient = dy.subspan(first, count);
    const Out out = dx.subspan(first, count);
    if (result == Result::probabilities) {
      sum_of_products(gradient, values, block, line);
      map(subtract, gradient, line, block, out);
      map(multiply, out, values, out);
    } else {
      sum(gradient, block, line);
      repeat(line, block, out);
      map_arrays([](Real g, Real v, Real total) { return g - simd::exp_of_negative(v) * total; },
                 out, gradient.data(), values.data(), out.data());
    }
  });
}

}  // namespace tapewalk::kernels
