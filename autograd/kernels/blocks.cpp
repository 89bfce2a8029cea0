// Kernels that are made of the others. Each takes a block at a time, so that what one step writes
// is still in the L1 cache when the next reads it.

#include <algorithm>
#include <array>

#include "autograd/kernels/kernels.hpp"
#include "base/aligned.hpp"

namespace tapewalk::kernels {
namespace {

constexpr int block_size = 1024;

// A run this long is worth a call of its own. Shorter ones are first written out side by side.
constexpr int long_run = 64;

// Calls use(part, first, count) for stretches of x repeated along the axis, from element `first`
// on. A part is all `count` numbers, or the one number that they all are.
template <class Use>
void for_each_repeated(In x, Around axis, const Use& use) {
  const auto [outer, length, inner] = axis;
  alignas(cache_line) std::array<Real, block_size> buffer;
  const auto repeated = [&](In part, Around along) -> In {
    const Out copies(buffer.data(), part.size() * along.length);
    repeat(part, along, copies);
    return copies;
  };

  if (inner == 1) {
    const int step = length < long_run ? block_size / length : 1;
    for (int i = 0; i < outer; i += step) {
      const int rows = std::min(step, outer - i);
      const In part = x.subspan(i, rows);
      use(rows == 1 ? part : repeated(part, {rows, length, 1}), i * length, rows * length);
    }
    return;
  }
  const int step = inner < long_run ? std::min(block_size / inner, length) : 1;
  for (int i = 0; i < outer; ++i) {
    const In row = x.subspan(i * inner, inner);
    const In part = step == 1 ? row : repeated(row, {1, step, inner});
    for (int j = 0; j < length; j += step) {
      const int count = std::min(step, length - j) * inner;
      use(part.first(count), (i * length + j) * inner, count);
    }
  }
}

}  // namespace

void map(Binary f, In a, In b, Around axis, Out y) {
  if (a.size() == b.size() || a.size() == 1 || b.size() == 1) return map(f, a, b, y);
  const bool repeats_a = a.size() < b.size();
  for_each_repeated(repeats_a ? a : b, axis, [&](In part, int first, int count) {
    const In other = (repeats_a ? b : a).subspan(first, count);
    map(f, repeats_a ? part : other, repeats_a ? other : part, y.subspan(first, count));
  });
}

// Taking a row's largest from it leaves its softmax the same, and keeps e^x at most 1.
void softmax(In x, int length, Result result, Out y) {
  std::array<Real, block_size> largest_buffer;
  std::array<Real, block_size> totals_buffer;
  const int step = std::clamp(2 * block_size / length, 1, block_size) * length;
  for (std::size_t first = 0; first < x.size(); first += step) {
    const In in = x.subspan(first, std::min<std::size_t>(step, x.size() - first));
    const Out out = y.subspan(first, in.size());
    const Around rows{static_cast<int>(in.size()) / length, length, 1};
    const Out largest(largest_buffer.data(), rows.outer);
    const Out totals(totals_buffer.data(), rows.outer);

    max(in, rows, largest);
    map(Binary::subtract, in, largest, rows, out);
    map(Unary::exp, out, out);
    sum(out, rows, totals);
    if (result == Result::probabilities) {
      map(Binary::divide, out, totals, rows, out);
    } else {
      map(Unary::log, totals, totals);
      map(Binary::subtract, in, largest, rows, out);
      map(Binary::subtract, out, totals, rows, out);
    }
  }
}

}  // namespace tapewalk::kernels
