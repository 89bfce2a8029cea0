// c [m,n] = start + a [m,k] b [k,n], by one of five loops:
//   panels        the general one: tiles of c stay in registers while k goes by
//   panels of c^T few columns with a long k, as in the first layer's weight gradient
//   dots          few rows or few columns, as in a policy's last layer
//   strips        one row with a short k, as in its first
//   wide tiles    few rows of a product that was prepared, as when a policy acts

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "autograd/kernels/loops.hpp"
#include "autograd/kernels/product.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/matmul.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/shuffle-inl.hpp"
#include "autograd/kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// A panel of b stays in the L1 cache, and the rows of a that go by it in the L2 cache.
constexpr int panel_size = mask_bits * sums_in_flight * lanes;
constexpr int most_depth = 128, most_rows = 516, most_gathered = 180;

HWY_INLINE int vectors_in(int length) { return (length + lanes - 1) / lanes; }

// The length of each of the fewest equal parts, none above `most`. A sliver at the end, as in
// 130 = 128 + 2, would cost a whole pass over c.
HWY_INLINE int even_part(int length, int most) {
  if (length <= most) return length;
  const int parts = (length + most - 1) / most;
  return (length + parts - 1) / parts;
}

// Judges by eight short pieces of a, placed by the golden ratio so that they follow no pattern of
// its own. A wrong guess costs only time. Count in multiply-adds of a vector: a kept number costs
// one more than in a dense tile, for its own load, and a mask with its unforeseeable loop about 80.
HWY_INLINE bool pays_to_skip_zeros(const Matrix& a, int columns) {
  if (a.rows < 16 || a.columns < 16 || columns <= lanes) return false;
  const Matrix stored = a.column_step == 1 ? a : a.transposed();
  const int length = std::min(stored.columns, mask_bits);
  int kept = 0;
  for (int i = 0; i < 8; ++i) {
    const std::uint64_t place = (i + 1) * 0x9e3779b9U;  // Of 2^32.
    const auto row = static_cast<int>(place * stored.rows >> 32);
    const int left = (stored.columns - length) / 7 * i;
    kept += std::popcount(mask_of(stored.part(row, left, 1, length).data, length));
    if (i == 1 && kept == 2 * length) return false;
  }
  const int vectors = even_part(vectors_in(columns), sums_in_flight);
  return kept / 8 * (vectors + 1) + 80 < length * vectors;
}

// The tiles read b where it lies if its rows are whole vectors, and close together or little used.
// They read a copy of a transposed a whose columns would crowd into a few of the cache's sets.
HWY_NOINLINE HWY_FLATTEN void by_panels(const Product& p, bool is_sparse) {
  HWY_ALIGN Real copy[panel_size], gathered[most_gathered * most_depth];
  Mask masks[most_rows];
  const int m = p.a.rows, n = p.b.columns;
  const int width = lanes * even_part(vectors_in(n), is_sparse ? sums_in_flight : tile_vectors);
  const int depth = even_part(p.b.rows, is_sparse ? mask_bits : most_depth);
  const bool is_near = !is_sparse && (m <= 48 || depth * p.b.row_step <= 8192);
  const bool gathers = p.a.column_step % 512 == 0 && n > 2 * width;
  const int height = gathers ? most_gathered : most_rows;
  for (int top = 0; top < m; top += height) {
    for (int k = 0; k < p.b.rows; k += depth) {
      Product terms = p.part(top, 0, std::min(height, m - top), n);
      terms.a = terms.a.part(0, k, terms.a.rows, std::min(depth, p.b.rows - k));
      terms.b = terms.b.part(k, 0, terms.a.columns, n);
      if (k > 0) terms.start = {terms.c.data, terms.c.step};
      if (k + depth < p.b.rows) terms.epilogue = Epilogue::none;
      if (gathers) {
        copy_rows({terms.a.data, p.a.column_step}, terms.a.columns, terms.a.rows,
                  {gathered, height});
        terms.a = {gathered, terms.a.rows, terms.a.columns, 1, height};
      }
      if (is_sparse) find_masks(terms.a, masks);
      for (int left = 0; left < n; left += width) {
        Product panel = terms.part(0, left, terms.a.rows, std::min(width, n - left));
        Matrix& b = panel.b;
        const int step = vectors_in(b.columns) * lanes;
        if (b.column_step != 1 || b.columns != step || (b.row_step != step && !is_near)) {
          pack(b, {copy, step});
          b = {copy, b.rows, b.columns, step, 1};
        }
        is_sparse ? sparse_tiles(panel, masks) : dense_tiles(panel);
      }
    }
  }
}

// So few rows, such as an image's colours, would leave most of a square empty.
template <int Count>
HWY_NOINLINE void interleave(Rows<const Real> x, int columns, Real* HWY_RESTRICT y) {
  for (int j = 0; j < columns; ++j, y += Count) {
    for (int i = 0; i < Count; ++i) y[i] = x[i][j];
  }
}

// In squares, each of which is read and written within the L1 cache.
HWY_NOINLINE HWY_FLATTEN void transpose_matrix(Rows<const Real> x, int rows, int columns,
                                               Rows<Real> y) {
  if (rows == 3 && y.step == 3) return interleave<3>(x, columns, y.data);
  if (rows == 4 && y.step == 4) return interleave<4>(x, columns, y.data);
  constexpr int side = 64;
  for (int top = 0; top < rows; top += side) {
    for (int left = 0; left < columns; left += side) {
      for_each_chunk(std::min(side, rows - top), [=](auto at) HWY_ATTR {
        transpose_strip<decltype(at)::full>(
            x[top + at.start] + left, x.step, at.count, std::min(side, columns - left),
            [=](int j, V column) HWY_ATTR { at.store(column, y[left + j] + top); });
      });
    }
  }
}

// c^T = b^T a^T has long rows where c has short ones.
HWY_NOINLINE void by_transposed_panels(const Product& p) {
  constexpr int width = tile_vectors * lanes;
  HWY_ALIGN Real buffer[2 * lanes * width];
  for (int top = 0; top < p.a.rows; top += width) {
    const Matrix a = p.a.part(top, 0, std::min(width, p.a.rows - top), p.a.columns);
    by_panels({p.b.transposed(), a.transposed(), {}, {buffer, width}}, false);
    transpose_matrix({buffer, width}, p.b.columns, a.rows, {p.c[top], p.c.step});
  }
}

// The dot products of Height rows of a with Width columns of b, all contiguous along k. Their
// vectors of partial sums are added up a block at a time.
template <int Height, int Width>
HWY_INLINE void dots(const Product& p, int top, int left) {
  constexpr int groups = (Height * Width + block - 1) / block;
  const Rows<const Real> a{p.a.data, p.a.row_step}, b{p.b.data, p.b.column_step};
  V sums[groups][block];
  for (int n = 0; n < groups * block; ++n) sums[n / block][n % block] = all(0);
  for_each_chunk(p.b.rows, [&](auto at) HWY_ATTR {
    HWY_UNROLL(16)
    for (int n = 0; n < Height * Width; ++n) {
      V& sum = sums[n / block][n % block];
      sum = hn::MulAdd(at.load(a[top + n / Width]), at.load(b[left + n % Width]), sum);
    }
  });
  HWY_ALIGN Real totals[groups * block];
  HWY_UNROLL(16)
  for (int g = 0; g < groups; ++g) hn::StoreU(sum_each(sums[g]), BlockTag(), totals + g * block);
  const hn::CappedTag<Real, Width> tag;
  for (int j = 0; j < Width; j += static_cast<int>(hn::MaxLanes(tag))) {
    HWY_UNROLL(4)
    for (int i = 0; i < Height; ++i) {
      const auto first =
          p.start.data == nullptr ? hn::Zero(tag) : hn::LoadU(tag, p.start[top + i] + left + j);
      hn::StoreU(hn::Add(hn::LoadU(tag, totals + i * Width + j), first), tag,
                 p.c[top + i] + left + j);
    }
  }
}

// A few columns at a time, so that a large b is read only once.
template <int Width>
HWY_NOINLINE HWY_FLATTEN void dots_from(const Product& product, int left) {
  constexpr int height = Width == 4 ? tile_vectors : 4;
  const Product p = product;
  for (; p.a.rows == 1 && left + Width <= p.b.columns; left += Width) dots<1, Width>(p, 0, left);
  for (; left + Width <= p.b.columns; left += Width) {
    int top = 0;
    for (; top + height <= p.a.rows; top += height) dots<height, Width>(p, top, left);
    for (; top < p.a.rows; ++top) dots<1, Width>(p, top, left);
  }
  if constexpr (Width > 1) {
    if (left < p.b.columns) dots_from<Width / 2>(product, left);
  }
}

// With one row to serve, b's transposed strips are used at once and never stored.
HWY_NOINLINE HWY_FLATTEN void by_strips(const Product& p) {
  const Real *a = p.a.data, *start = p.start.data;
  for_each_chunk(p.b.columns, [=, b = p.b, c = p.c.data](auto at) HWY_ATTR {
    V sum = start == nullptr ? all(0) : at.load(start);
    transpose_strip<decltype(at)::full>(
        b.data + at.start * b.column_step, b.column_step, at.count, b.rows,
        [&](int k, V row) HWY_ATTR { sum = hn::MulAdd(hn::Set(d, a[k]), row, sum); });
    at.store(sum, c);
  });
}

// Computes a part of a product that is `rows` by `columns`. The choice of loop looks at the whole,
// so that a part gets the very numbers that it would get in the whole.
HWY_FLATTEN void multiply_part(const Product& p, int rows, int columns) {
  const bool is_plain = p.epilogue == Epilogue::none;
  if (is_plain && p.a.column_step == 1 && p.b.row_step == 1) {
    if (p.a.columns >= lanes && (rows <= 8 || columns <= std::max(3, lanes / 2))) {
      return dots_from<4>(p, 0);
    }
    if (rows == 1) return by_strips(p);
  }
  const bool is_sparse = pays_to_skip_zeros(p.a, p.b.columns);
  if (is_plain && !is_sparse && p.a.row_step == 1 && columns < std::min(2 * lanes, rows) &&
      p.start.data == nullptr) {
    return by_transposed_panels(p);
  }
  by_panels(p, is_sparse);
}

// Threads take rows of c, or columns where c has few rows. A thin product is split as soon as an
// elementwise op on its large side would be, so that each core finds those rows in its own cache.
void multiply(const Product& p) {
  const int m = p.a.rows, k = p.a.columns, n = p.b.columns;
  if (m == 0 || k == 0 || n == 0) {  // An empty matrix has no address to count from.
    for (int i = 0; i < m * n; ++i) {
      p.c[i / n][i % n] = p.start.data == nullptr ? 0 : p.start[i / n][i % n];
    }
    return;
  }
  constexpr std::int64_t cost_of_element = multiply_adds_per_thread / elements_per_thread + 1;
  const std::int64_t work = m * std::max(std::int64_t{k} * n, cost_of_element * std::max(k, n));
  if (work < 2 * multiply_adds_per_thread) return multiply_part(p, m, n);

  const bool by_rows = m > (p.b.row_step == 1 ? n / 2 : std::min(n, 31));
  const int size = by_rows ? m : n;
  split(size, std::max<int>(16, size * multiply_adds_per_thread / work),
        [&](int first, int count) HWY_ATTR {
          multiply_part(by_rows ? p.part(first, 0, count, n) : p.part(0, first, m, count), m, n);
        });
}

// With so few rows, only a wide tile has enough sums to keep the processor busy. The last one,
// across or down, may overlap the one before.
template <int Height, int Vectors>
HWY_FLATTEN void by_wide_tiles(const Product& p) {
  const int last = (vectors_in(p.b.columns) - Vectors) * lanes;
  for (int left = 0;; left = std::min(left + Vectors * lanes, last)) {
    Product panel = p.part(0, left, p.a.rows, std::min(Vectors * lanes, p.b.columns - left));
    panel.a.column_step = 1, panel.start.step = 0;  // Now the compiler knows them.
    for (int top = 0; top < (Height == 1 ? 1 : p.a.rows); top += Height) {
      dense_tile<Height, Vectors, false>(panel, Height == 1 ? 0 : std::min(top, p.a.rows - Height));
    }
    if (left == last) return;
  }
}

template <int Height, int Vectors = Height == 1 ? sums_in_flight : 6>
PreparedProduct::Loop wide_tiles_for(int vectors) {
  if constexpr (Vectors > 1) {
    if (even_part(vectors, Vectors) < Vectors) return wide_tiles_for<Height, Vectors - 1>(vectors);
  }
  return by_wide_tiles<Height, Vectors>;
}

template <int Width>
HWY_FLATTEN void by_few_dots(const Product& p) {
  for (int i = 0; i < p.a.rows; ++i) dots<1, Width>(p, i, 0);
}

// Only a b of more than four columns has been copied.
PreparedProduct::Loop loop_for(const Product& p) {
  if (p.a.rows < 1 || p.a.rows > 5 || p.a.columns == 0) return multiply;
  const int vectors = vectors_in(p.b.columns);
  if (p.b.columns > 4) {
    return p.a.rows == 1 ? wide_tiles_for<1>(vectors) : wide_tiles_for<2>(vectors);
  }
  return std::array{multiply, by_few_dots<1>, by_few_dots<2>, multiply,
                    by_few_dots<4>}[p.b.columns];
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(loop_for);
HWY_EXPORT(transpose_matrix);

void matmul(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply)(product); }

void matmul(const Matrix& a, const Matrix& b, Rows<const Real> start, Rows<Real> c) {
  matmul({a, b, start, c});
}

PreparedProduct::PreparedProduct(const Matrix& x, const Matrix& weights, const Real* bias, Real* y,
                                 Real* room)
    : product_{x, weights.transposed(), {bias, 0}, {y, weights.rows}},
      loop_(HWY_DYNAMIC_DISPATCH(loop_for)(product_)) {
  if (weights.rows <= 4 || weights.columns == 0) return;
  product_.b = {room, weights.columns, weights.rows, padded(weights.rows), 1};
  std::fill_n(room, room_for(weights), 0);
  transpose({weights.data, weights.row_step}, weights.rows, weights.columns,
            {room, padded(weights.rows)});
}

void transpose(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  HWY_DYNAMIC_DISPATCH(transpose_matrix)(from, rows, columns, to);
}

}  // namespace tapewalk::kernels
#endif
