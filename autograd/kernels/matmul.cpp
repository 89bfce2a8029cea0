// c [m,n] = a [m,k] b [k,n] + bias [n], by one of four loops:
//   tiles        the general one: a tile of c stays in registers while k goes by
//   dots         few rows or few columns, as when a policy acts, or in its last layer
//   strips       one row with a short k, as in the first layer when a policy acts alone
//   tiles of c^T few columns with a long k, as in the first layer's weight gradient

#include <algorithm>
#include <array>
#include <cstdint>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/matmul.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/shuffle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// A tile is 6 rows of this many vectors: 24 of 32 registers, or 12 of 16.
constexpr int tile_vectors = lanes * sizeof(Real) == 64 || HWY_ARCH_ARM_A64 ? 4 : 2;

// A panel is the part of b that a column of tiles reads: this many rows, to stay in the L1 cache.
constexpr int panel_depth = 128;
constexpr int panel_width = tile_vectors * lanes;

// Rows of a matrix that lie `step` apart.
template <class Number>
struct Rows {
  Number* data;
  std::ptrdiff_t step;
  HWY_INLINE Number* operator[](int row) const { return data + row * step; }
};

// c = start + a panel. The start is the bias (step 0), c itself, or null for zero.
struct PanelProduct {
  Matrix a;
  Rows<const Real> panel, start;
  Rows<Real> c;
  int width;
};

// Each turn of the loop over k loads Vectors + Height values and does Vectors x Height
// multiply-adds with them, so arithmetic sets the pace and not memory.
template <int Height, int Vectors>
HWY_INLINE void tile(const PanelProduct& p, int top) {
  const int last = p.width - (Vectors - 1) * lanes;
  V sums[Height][Vectors];
  HWY_UNROLL(6)
  for (int i = 0; i < Height; ++i) {
    HWY_UNROLL(4)
    for (int j = 0; j < Vectors; ++j) {
      sums[i][j] = p.start.data == nullptr ? all(0)
                   : j < Vectors - 1       ? hn::LoadU(d, p.start[top + i] + j * lanes)
                                           : load_first(d, p.start[top + i] + j * lanes, last);
    }
  }
  const Rows<const Real> a{p.a.data, p.a.row_step};
  for (int k = 0; k < p.a.columns; ++k) {
    V b[Vectors];
    HWY_UNROLL(4)
    for (int j = 0; j < Vectors; ++j) b[j] = hn::LoadU(d, p.panel[k] + j * lanes);
    HWY_UNROLL(6)
    for (int i = 0; i < Height; ++i) {
      const V factor = hn::Set(d, a[top + i][std::ptrdiff_t{k} * p.a.column_step]);
      HWY_UNROLL(4)
      for (int j = 0; j < Vectors; ++j) sums[i][j] = hn::MulAdd(factor, b[j], sums[i][j]);
    }
  }
  HWY_UNROLL(6)
  for (int i = 0; i < Height; ++i) {
    HWY_UNROLL(4)
    for (int j = 0; j < Vectors - 1; ++j) hn::StoreU(sums[i][j], d, p.c[top + i] + j * lanes);
    store_first(sums[i][Vectors - 1], d, p.c[top + i] + (Vectors - 1) * lanes, last);
  }
}

template <int Vectors = tile_vectors>
HWY_NOINLINE void column_of_tiles(const PanelProduct& product) {
  if constexpr (Vectors > 1) {
    if (product.width <= (Vectors - 1) * lanes) return column_of_tiles<Vectors - 1>(product);
  }
  const PanelProduct p = product;  // A copy, which the stores to c cannot change.
  int top = 0;
  for (; top + 6 <= p.a.rows; top += 6) tile<6, Vectors>(p, top);
  for (; top + 2 <= p.a.rows; top += 2) tile<2, Vectors>(p, top);
  if (top < p.a.rows) tile<1, Vectors>(p, top);
}

// The tiles read whole vectors along b's rows. They read b where it lies if it allows that, and
// otherwise a copy in `buffer`.
HWY_INLINE Rows<const Real> panel_of(const Matrix& b, Real* buffer) {
  if (b.column_step == 1 && b.columns % lanes == 0) return {b.data, b.row_step};
  for_each_chunk(b.columns, [=](auto at) HWY_ATTR {
    const auto write = [=](int k, V row)
                           HWY_ATTR { hn::Store(row, d, buffer + k * panel_width + at.start); };
    if (b.column_step == 1) {
      for (int k = 0; k < b.rows; ++k) write(k, at.load(b.data + k * b.row_step));
    } else {
      transpose_strip<decltype(at)::full>(b.data + at.start * b.column_step, b.column_step,
                                          at.count, b.rows, write);
    }
  });
  return {buffer, panel_width};
}

// The length of each of the fewest equal parts, none above `most`. A sliver at the end, as in
// 130 = 128 + 2, would cost a whole pass over c.
HWY_INLINE int even_part(int length, int most) {
  if (length <= most) return most;
  const int parts = (length + most - 1) / most;
  return (length + parts - 1) / parts;
}

HWY_NOINLINE HWY_FLATTEN void by_tiles(const Matrix& a, const Matrix& b, const Real* bias,
                                       Rows<Real> c) {
  HWY_ALIGN Real buffer[panel_depth * panel_width];
  const int each_width = lanes * even_part((b.columns + lanes - 1) / lanes, tile_vectors);
  const int each_depth = even_part(b.rows, panel_depth);
  for (int left = 0; left < b.columns; left += each_width) {
    const int width = std::min(each_width, b.columns - left);
    Rows<const Real> start{bias == nullptr ? nullptr : bias + left, 0};
    for (int k = 0; k < b.rows; k += each_depth) {
      const int depth = std::min(each_depth, b.rows - k);
      const Rows<const Real> panel = panel_of(b.part(k, left, depth, width), buffer);
      column_of_tiles({a.part(0, k, a.rows, depth), panel, start, {c[0] + left, c.step}, width});
      start = {c[0] + left, c.step};
    }
  }
}

// The dot products of Height rows of a with Width columns of b, all contiguous along k. Their
// vectors of partial sums are added up a block at a time.
template <int Height, int Width>
HWY_INLINE void dots(Rows<const Real> a, Rows<const Real> b, int depth, const Real* bias,
                     Rows<Real> c) {
  constexpr int groups = (Height * Width + block - 1) / block;
  V sums[groups][block];
  for (int n = 0; n < groups * block; ++n) sums[n / block][n % block] = all(0);
  for_each_chunk(depth, [&](auto at) HWY_ATTR {
    HWY_UNROLL(16)
    for (int n = 0; n < Height * Width; ++n) {
      V& sum = sums[n / block][n % block];
      sum = hn::MulAdd(at.load(a[n / Width]), at.load(b[n % Width]), sum);
    }
  });
  HWY_ALIGN Real totals[groups * block];
  HWY_UNROLL(16)
  for (int g = 0; g < groups; ++g) hn::StoreU(sum_each(sums[g]), BlockTag(), totals + g * block);
  const hn::CappedTag<Real, Width> tag;
  constexpr int step = static_cast<int>(hn::MaxLanes(tag));
  for (int j = 0; j < Width; j += step) {
    const auto start = bias == nullptr ? hn::Zero(tag) : hn::LoadU(tag, bias + j);
    HWY_UNROLL(4)
    for (int i = 0; i < Height; ++i) {
      hn::StoreU(hn::Add(hn::LoadU(tag, totals + i * Width + j), start), tag, c[i] + j);
    }
  }
}

template <int Height>
HWY_INLINE void row_of_dots(const Real* rows, const Matrix& a, const Matrix& b, const Real* bias,
                            Rows<Real> c) {
  const auto next = [&](int left, auto width) HWY_ATTR {
    dots<Height, decltype(width)::value>(
        {rows, a.row_step}, {b.data + left * b.column_step, b.column_step}, b.rows,
        bias == nullptr ? nullptr : bias + left, {c[0] + left, c.step});
    return left + width;
  };
  int left = 0;
  while (left + 4 <= b.columns) left = next(left, std::integral_constant<int, 4>());
  if (left + 2 <= b.columns) left = next(left, std::integral_constant<int, 2>());
  if (left < b.columns) next(left, std::integral_constant<int, 1>());
}

template <int Height = tile_vectors>
HWY_NOINLINE HWY_FLATTEN void by_dots(const Matrix& a, const Matrix& b, const Real* bias,
                                      Rows<Real> c, int top = 0) {
  for (; top + Height <= a.rows; top += Height) {
    row_of_dots<Height>(a.data + top * a.row_step, a, b, bias, {c[top], c.step});
  }
  if constexpr (Height > 1) {
    if (top < a.rows) by_dots<Height / 2>(a, b, bias, c, top);
  }
}

HWY_NOINLINE HWY_FLATTEN void transpose_rows(Rows<const Real> x, int rows, int columns,
                                             Rows<Real> y) {
  for_each_chunk(rows, [=](auto at) HWY_ATTR {
    transpose_strip<decltype(at)::full>(x[at.start], x.step, at.count, columns,
                                        [=](int j, V column) HWY_ATTR { at.store(column, y[j]); });
  });
}

// With one row to serve, b's transposed strips are used at once and never stored. A Depth that the
// compiler knows makes every address a constant; 0 stands for any other.
template <int Depth>
HWY_NOINLINE HWY_FLATTEN void by_strips(const Real* a, const Matrix& b, const Real* bias, Real* c) {
  const int depth = Depth > 0 ? Depth : b.rows;
  const int step = Depth > 0 ? Depth : b.column_step;
  for_each_chunk(b.columns, [=](auto at) HWY_ATTR {
    V sum = bias == nullptr ? all(0) : at.load(bias);
    transpose_strip<decltype(at)::full>(
        b.data + at.start * step, step, at.count, depth,
        [&](int k, V row) HWY_ATTR { sum = hn::MulAdd(hn::Set(d, a[k]), row, sum); });
    at.store(sum, c);
  });
}

// c^T = b^T a^T has long rows where c has short ones.
HWY_NOINLINE void by_transposed_tiles(const Matrix& a, const Matrix& b, Rows<Real> c) {
  HWY_ALIGN Real buffer[2 * lanes * panel_width];
  for (int top = 0; top < a.rows; top += panel_width) {
    const int rows = std::min(panel_width, a.rows - top);
    by_tiles(b.transposed(), a.part(top, 0, rows, a.columns).transposed(), nullptr,
             {buffer, panel_width});
    transpose_rows({buffer, panel_width}, b.columns, rows, {c[top], c.step});
  }
}

// Computes a part of a product that is `whole` in size. The choice of loop looks at the whole, so
// that a part gets the very numbers that it would get in the whole.
void multiply(const Matrix& a, const Matrix& b, const Real* bias, Real* c, Size whole) {
  const Rows<Real> out{c, whole.columns};
  if (a.column_step == 1 && b.row_step == 1) {
    const bool is_thin = whole.rows <= 8 || whole.columns <= lanes / 2;
    if (a.columns >= lanes && is_thin) return by_dots(a, b, bias, out);
    if (whole.rows == 1) {
      static constexpr std::array loops{by_strips<0>, by_strips<1>, by_strips<2>, by_strips<3>,
                                        by_strips<4>, by_strips<5>, by_strips<6>};
      const bool is_known = b.rows == b.column_step && b.rows < std::ssize(loops);
      return loops[is_known ? b.rows : 0](a.data, b, bias, c);
    }
  }
  if (a.row_step == 1 && whole.columns < std::min(2 * lanes, whole.rows) && bias == nullptr) {
    return by_transposed_tiles(a, b, out);
  }
  by_tiles(a, b, bias, out);
}

void transpose_matrix(const Real* x, int rows, int columns, Real* y) {
  transpose_rows({x, columns}, rows, columns, {y, rows});
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(transpose_matrix);

// Threads take rows of c, or columns where c has few rows.
HWY_NOINLINE void multiply_in_parts(const Matrix& a, const Matrix& b, const Real* bias, Real* c,
                                    std::int64_t work) {
  const Size whole{a.rows, b.columns};
  const bool by_rows = a.rows > (b.row_step == 1 ? b.columns / 2 : std::min(b.columns, 31));
  const int size = by_rows ? a.rows : b.columns;
  const int least = std::max<int>(16, size * multiply_adds_per_thread / work);
  split(size, least, [&](int first, int count) {
    const auto compute = HWY_DYNAMIC_DISPATCH(multiply);
    if (by_rows) {
      return compute(a.part(first, 0, count, a.columns), b, bias, c + first * b.columns, whole);
    }
    compute(a, b.part(0, first, b.rows, count), bias == nullptr ? nullptr : bias + first, c + first,
            whole);
  });
}

void matmul(const Matrix& a, const Matrix& b, const Real* bias, Real* c) {
  if (a.rows == 0 || a.columns == 0) {  // An empty matrix has no address to count from.
    for (int i = 0; i < a.rows * b.columns; ++i) c[i] = bias == nullptr ? 0 : bias[i % b.columns];
    return;
  }
  // A thin product is split as soon as an elementwise op on its large side would be, so that each
  // core finds that side's rows in its own cache.
  constexpr std::int64_t cost_of_element = multiply_adds_per_thread / elements_per_thread + 1;
  const std::int64_t work = std::max(std::int64_t{a.rows} * a.columns * b.columns,
                                     cost_of_element * a.rows * std::max(a.columns, b.columns));
  if (work >= 2 * multiply_adds_per_thread) return multiply_in_parts(a, b, bias, c, work);
  HWY_DYNAMIC_DISPATCH(multiply)(a, b, bias, c, {a.rows, b.columns});
}

void transpose(const Real* x, int rows, int columns, Real* y) {
  HWY_DYNAMIC_DISPATCH(transpose_matrix)(x, rows, columns, y);
}

}  // namespace tapewalk::kernels
#endif
