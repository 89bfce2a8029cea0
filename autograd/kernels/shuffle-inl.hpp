// Moving values between lanes, for the matrix products. A processor shuffles cheaply only inside
// blocks of 128 bits, so this works on squares of block x block values.
#if defined(TAPEWALK_SHUFFLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPEWALK_SHUFFLE_INL
#undef TAPEWALK_SHUFFLE_INL
#else
#define TAPEWALK_SHUFFLE_INL
#endif

#include <algorithm>

#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {

inline constexpr int block = std::min<int>(lanes, 16 / sizeof(Real));
using BlockTag = hn::CappedTag<Real, block>;

// Interleaves as one riffles cards, which after log2(block) rounds transposes each square:
//   a0 a1 a2 a3      a0 c0 a1 c1      a0 b0 c0 d0
//   b0 b1 b2 b3  ->  a2 c2 a3 c3  ->  a1 b1 c1 d1
//   c0 c1 c2 c3      b0 d0 b1 d1      a2 b2 c2 d2
//   d0 d1 d2 d3      b2 d2 b3 d3      a3 b3 c3 d3
HWY_INLINE void transpose_squares([[maybe_unused]] V (&v)[block]) {
#if HWY_TARGET != HWY_SCALAR
  for (int round = 1; round < block; round *= 2) {
    V mixed[block];
    for (int i = 0; i < block / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(d, v[i], v[i + block / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(d, v[i], v[i + block / 2]);
    }
    for (int i = 0; i < block; ++i) v[i] = mixed[i];
  }
#endif
}

template <class Tag>
HWY_INLINE hn::Vec<BlockTag> add_blocks(Tag /*tag*/, hn::Vec<Tag> v) {
  if constexpr (hn::MaxLanes(Tag()) == block) {
    return v;
  } else {
    const hn::Half<Tag> half;
    return add_blocks(half, hn::Add(LowerHalf(half, v), UpperHalf(half, v)));
  }
}

// Lane i of the result is the sum of the lanes of v[i].
HWY_INLINE hn::Vec<BlockTag> sum_each(V (&v)[block]) {
  transpose_squares(v);
  for (int width = block / 2; width >= 1; width /= 2) {
    for (int i = 0; i < width; ++i) v[i] = hn::Add(v[i], v[i + width]);
  }
  return add_blocks(d, v[0]);
}

// A vector whose blocks are read(row), read(row + block), read(row + 2 block) and so on.
template <class Tag, class Read>
HWY_INLINE hn::Vec<Tag> stack_blocks(Tag tag, int row, const Read& read) {
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  if constexpr (width == block) {
    return read(row);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, stack_blocks(half, row + width / 2, read), stack_blocks(half, row, read));
  }
}

// Transposes a strip of at most `lanes` rows: write(j, vector) receives column j. A short strip is
// filled up with copies of its last row.
template <bool Full, class Write>
HWY_INLINE void transpose_strip(const Real* x, std::ptrdiff_t row_step, int rows, int columns,
                                const Write& write) {
  const auto squares_at = [=](int first, int count, auto whole) HWY_ATTR {
    const auto read = [=](int row) HWY_ATTR {
      const Real* from = x + (Full ? row : std::min(row, rows - 1)) * row_step + first;
      return whole ? hn::LoadU(BlockTag(), from) : load_first(BlockTag(), from, count);
    };
    V v[block];
    for (int i = 0; i < block; ++i) v[i] = stack_blocks(d, i, read);
    transpose_squares(v);
    for (int i = 0; i < block; ++i) {
      if (i < count) write(first + i, v[i]);
    }
  };
  int first = 0;
  for (; first + block <= columns; first += block) squares_at(first, block, std::true_type());
  if (first < columns) squares_at(first, columns - first, std::false_type());
}

// Copies a panel of b, as rows of whole vectors.
HWY_INLINE void pack(const Matrix& b, Rows<Real> copy) {
  if (b.column_step == 1) {
    for (int k = 0; k < b.rows; ++k) {
      for_each_chunk(b.columns, [=](auto at) HWY_ATTR {
        hn::Store(at.load(b.data + k * b.row_step), d, copy[k] + at.start);
      });
    }
    return;
  }
  for_each_chunk(b.columns, [=](auto at) HWY_ATTR {
    transpose_strip<decltype(at)::full>(
        b.data + at.start * b.column_step, b.column_step, at.count, b.rows,
        [=](int k, V row) HWY_ATTR { hn::Store(row, d, copy[k] + at.start); });
  });
}

}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
