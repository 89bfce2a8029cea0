// The softmax takes a block at a time, so that what one step writes is still in the L1 cache when
// the next reads it.

#include <array>

#include "autograd/kernels/loops.hpp"
#include "autograd/kernels/simd_math.hpp"

namespace tapewalk::kernels {
namespace {

constexpr int block_size = most_softmax_columns;

// Calls work(first, count, block, buffer) for blocks of an array that are whole along the axis,
// from element `first` on. The buffer has room for a number for each of the block's lines.
template <class Work>
void for_each_few_lines(Around axis, const Work& work) {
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

// A number for each of a block's lines, repeated along it.
Strided along(In line, Around block) {
  return Strided(line.data(), block.inner).repeat(block.length, 0).repeat(block.outer, block.inner);
}

}  // namespace

// Taking the largest from every x leaves the softmax the same, and keeps e^x at most 1.
void softmax(In x, Around axis, Result result, Out y) {
  for_each_few_lines(axis, [&](int first, int count, Around block, Out totals) {
    const In in = x.subspan(first, count);
    const Out out = y.subspan(first, count);
    std::array<Real, block_size> buffer;
    const Out largest(buffer.data(), totals.size());
    max(in, block, largest);
    map_strided([](Real v, Real most) { return simd::exp_of_negative(v - most); }, out, in,
                along(largest, block));
    sum(out, block, totals);
    if (result == Result::probabilities) {
      map([](Real total) { return 1 / total; }, totals, totals);
      map_strided(std::multiplies(), out, In(out), along(totals, block));
    } else {
      map([](Real total) { return simd::log(total); }, totals, totals);
      map_strided([](Real v, Real most, Real log_total) { return v - most - log_total; }, out, in,
                  along(largest, block), along(totals, block));
    }
  });
}

void softmax_gradient(In y, In dy, Around axis, Result result, Out dx) {
  for_each_few_lines(axis, [&](int first, int count, Around block, Out totals) {
    const In values = y.subspan(first, count), gradient = dy.subspan(first, count);
    const Out out = dx.subspan(first, count);
    if (result == Result::probabilities) {
      sum_of_products(gradient, values, block, totals);
      map_strided([](Real g, Real v, Real total) { return (g - total) * v; }, out, gradient, values,
                  along(totals, block));
    } else {
      sum(gradient, block, totals);
      map_strided([](Real g, Real v, Real total) { return g - simd::exp_of_negative(v) * total; },
                  out, gradient, values, along(totals, block));
    }
  });
}

}  // namespace tapewalk::kernels
