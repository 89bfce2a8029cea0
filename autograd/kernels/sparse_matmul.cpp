// c = start + a b, where many of a's numbers are 0: after a ReLU, in the gradient of a max-pool, or
// in one-hot rows. A row of c is a sum of b's rows, and those whose factor is 0 are left out. The
// others are added in the order of matmul.cpp's tiles, so the result is the same to the last bit.

#include <algorithm>
#include <bit>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/sparse_matmul.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/shuffle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// Bit k says whether column k of a row is not 0. So b is taken 64 rows at a time, in panels that
// stay in the L1 cache, and as wide as gives the processor enough sums to keep it busy.
using Marks = std::uint64_t;
constexpr int most_depth = 64, most_vectors = 8, most_rows = 512;

HWY_INLINE Marks marks_of(V values) {
  std::uint8_t bytes[sizeof(Marks)]{};
  hn::StoreMaskBits(d, hn::Not(hn::Eq(values, all(0))), bytes);
  return bytes[0] | bytes[1] << 8;
}

HWY_INLINE Marks marks_of(const Real* numbers, int count) {
  Marks marks = 0;
  for_each_chunk(count, [&](auto at) HWY_ATTR { marks |= marks_of(at.load(numbers)) << at.start; });
  return marks;
}

// Of a transposed matrix, each lane collects the marks of one row, 32 columns at a time.
HWY_INLINE void mark_rows(const Matrix& a, Marks* marks) {
  if (a.column_step == 1) {
    for (int i = 0; i < a.rows; ++i) marks[i] = marks_of(a.data + i * a.row_step, a.columns);
    return;
  }
  const hn::RebindToUnsigned<D> tag;
  std::fill_n(marks, a.rows, 0);
  for (int first = 0; first < a.columns; first += 32) {
    for_each_chunk(a.rows, [&](auto at) HWY_ATTR {
      auto zeros = hn::Zero(tag);
      for (int k = first + 31; k >= first; --k) {
        const V values = k < a.columns ? at.load(a.data + k * a.column_step) : all(0);
        const V minus_one_if_zero = hn::VecFromMask(d, hn::Eq(values, all(0)));
        zeros = hn::Sub(hn::Add(zeros, zeros), hn::BitCast(tag, minus_one_if_zero));
      }
      hn::TFromD<decltype(tag)> each[lanes];
      hn::StoreU(zeros, tag, each);
      for (int i = 0; i < at.count; ++i) {
        marks[at.start + i] |= Marks{~static_cast<std::uint32_t>(each[i])} << first;
      }
    });
  }
}

template <int Vectors>
HWY_INLINE bool are_finite(const Real* panel, int rows) {
  auto is_not = hn::FirstN(d, 0);
  for (int i = 0; i < rows; ++i, panel += Vectors * lanes) {
    V sum = hn::Load(d, panel);
    for (int j = 1; j < Vectors; ++j) sum = hn::Add(sum, hn::Load(d, panel + j * lanes));
    is_not = hn::Or(is_not, hn::IsNaN(hn::Sub(sum, sum)));
  }
  return hn::AllFalse(d, is_not);
}

// c = start + a b, for a b of at most 64 rows of Vectors vectors.
template <int Vectors = most_vectors>
HWY_NOINLINE HWY_FLATTEN void add_marked_rows(Matrix a, const Marks* marks, const Matrix& b,
                                              Rows<const Real> start, Rows<Real> c) {
  if constexpr (Vectors > 1) {
    if (b.columns <= (Vectors - 1) * lanes) {
      return add_marked_rows<Vectors - 1>(a, marks, b, start, c);
    }
  }
  constexpr int width = Vectors * lanes, last = Vectors - 1;
  const int rest = b.columns - last * lanes;
  HWY_ALIGN Real panel[most_depth * width];
  pack(b, {panel, width});
  const bool is_finite = are_finite<Vectors>(panel, b.rows);
  const Marks every_row = ~Marks{0} >> (most_depth - b.rows);  // 0 times infinity is not 0.

  for (int i = 0; i < a.rows; ++i) {
    V sums[Vectors];
    HWY_UNROLL(8)
    for (int j = 0; j < Vectors; ++j) {
      sums[j] = start.data == nullptr
                    ? all(0)
                    : load_first(d, start[i] + j * lanes, j < last ? lanes : rest);
    }
    const Real* row = a.data + i * a.row_step;
    for (Marks left = is_finite ? marks[i] : every_row; left != 0; left &= left - 1) {
      const std::ptrdiff_t k = std::countr_zero(left);
      const V factor = hn::Set(d, row[k * a.column_step]);
      HWY_UNROLL(8)
      for (int j = 0; j < Vectors; ++j) {
        sums[j] = hn::MulAdd(factor, hn::Load(d, panel + k * width + j * lanes), sums[j]);
      }
    }
    HWY_UNROLL(8)
    for (int j = 0; j < Vectors; ++j) {
      store_first(sums[j], d, c[i] + j * lanes, j < last ? lanes : rest);
    }
  }
}

HWY_FLATTEN void multiply_sparse(const Matrix& a, const Matrix& b, Rows<const Real> start,
                                 Rows<Real> c) {
  const int each_width = lanes * even_part((b.columns + lanes - 1) / lanes, most_vectors);
  const int each_depth = even_part(b.rows, most_depth);
  Marks marks[most_rows];
  for (int top = 0; top < a.rows; top += most_rows) {
    for (int k = 0; k < b.rows; k += each_depth) {
      const int depth = std::min(each_depth, b.rows - k);
      const Matrix part = a.part(top, k, std::min(most_rows, a.rows - top), depth);
      mark_rows(part, marks);
      for (int left = 0; left < b.columns; left += each_width) {
        add_marked_rows(part, marks, b.part(k, left, depth, std::min(each_width, b.columns - left)),
                        start_at(k == 0 ? start : Rows<const Real>{c.data, c.step}, top, left),
                        {c[top] + left, c.step});
      }
    }
  }
}

// Judges by eight short stretches of a, placed by the golden ratio so that they follow no pattern
// of its own. A kept number costs a little more than in a tile, and as much for a narrow b as for a
// whole panel.
HWY_FLATTEN bool is_sparse(const Matrix& a, int columns) {
  if (a.rows < 16 || a.columns < 16 || columns <= 16) return false;
  const Matrix stored = a.column_step == 1 ? a : a.transposed();
  const int length = std::min(stored.columns, most_depth);
  int kept = 0;
  for (int i = 0; i < 8; ++i) {
    const std::uint64_t place = (i + 1) * 0x9e3779b9U;  // Of 2^32.
    const auto row = static_cast<int>(place * stored.rows >> 32);
    const int left = (stored.columns - length) / 7 * i;
    kept += std::popcount(marks_of(stored.part(row, left, 1, length).data, length));
    if (i == 1 && kept == 2 * length) return false;
  }
  const int vectors = std::min((columns + lanes - 1) / lanes, most_vectors);
  return kept * most_vectors < 0.75 * 8 * length * vectors;
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(multiply_sparse);
HWY_EXPORT(is_sparse);

bool pays_to_skip_zeros(const Matrix& a, int columns) {
  return HWY_DYNAMIC_DISPATCH(is_sparse)(a, columns);
}

void sparse_matmul(const Matrix& a, const Matrix& b, Rows<const Real> start, Rows<Real> c) {
  HWY_DYNAMIC_DISPATCH(multiply_sparse)(a, b, start, c);
}

}  // namespace tapewalk::kernels
#endif
