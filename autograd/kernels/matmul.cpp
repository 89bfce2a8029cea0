// c [m,n] = start + a [m,k] b [k,n], by one of five loops:
//   tiles        the general one: a tile of c stays in registers while k goes by
//   wide tiles   few rows of a product that was prepared, as when a policy acts
//   dots         few rows or few columns, as in a policy's last layer
//   strips       few rows with a short k, as in its first
//   tiles of c^T few columns with a long k, as in the first layer's weight gradient

#include <algorithm>
#include <array>
#include <cstdint>

#include "autograd/kernels/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/matmul.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/shuffle-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// A tile is 6 rows of this many vectors: 24 of 32 registers, or 12 of 16.
constexpr int tile_vectors = lanes * sizeof(Real) == 64 || HWY_ARCH_ARM_A64 ? 4 : 2;

// A panel is the part of b that a column of tiles reads. A block of panels stays in the L2 cache,
// and a block of a's rows in the L1 cache while they go by.
constexpr int panel_width = tile_vectors * lanes;
constexpr int panel_depth = 256;
constexpr int block_of_b = 131072 / sizeof(Real);
constexpr int block_of_a = 24 * panel_depth;

// c = start + a panel
struct PanelProduct {
  Matrix a;
  Rows<const Real> panel, start;
  Rows<Real> c;
  int width;
};

// Each turn of the loop over k loads Vectors + Height values and does Vectors x Height
// multiply-adds with them, so arithmetic sets the pace and not memory.
template <int Height, int Vectors, bool IsFull = false>
HWY_INLINE void tile(const PanelProduct& p, int top) {
  const int last = IsFull ? lanes : p.width - (Vectors - 1) * lanes;
  V sums[Height][Vectors];
  HWY_UNROLL(6)
  for (int i = 0; i < Height; ++i) {
    HWY_UNROLL(8)
    for (int j = 0; j < Vectors; ++j) {
      sums[i][j] = p.start.data == nullptr ? all(0)
                   : j < Vectors - 1       ? hn::LoadU(d, p.start[top + i] + j * lanes)
                                           : load_first(d, p.start[top + i] + j * lanes, last);
    }
  }
  const Rows<const Real> a{p.a.data, p.a.row_step};
  HWY_UNROLL(2)
  for (int k = 0; k < p.a.columns; ++k) {
    V b[Vectors];
    HWY_UNROLL(8)
    for (int j = 0; j < Vectors; ++j) b[j] = hn::LoadU(d, p.panel[k] + j * lanes);
    HWY_UNROLL(6)
    for (int i = 0; i < Height; ++i) {
      const V factor = hn::Set(d, a[top + i][std::ptrdiff_t{k} * p.a.column_step]);
      HWY_UNROLL(8)
      for (int j = 0; j < Vectors; ++j) sums[i][j] = hn::MulAdd(factor, b[j], sums[i][j]);
    }
  }
  HWY_UNROLL(6)
  for (int i = 0; i < Height; ++i) {
    HWY_UNROLL(8)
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
  const auto has_six_more = [&] { return top + 6 <= p.a.rows && top + 8 != p.a.rows; };
  if constexpr (Vectors == tile_vectors) {
    for (; p.width == panel_width && has_six_more(); top += 6) tile<6, Vectors, true>(p, top);
  }
  for (; has_six_more(); top += 6) tile<6, Vectors>(p, top);
  for (; top + 4 <= p.a.rows; top += 4) tile<4, Vectors>(p, top);
  for (; top + 2 <= p.a.rows; top += 2) tile<2, Vectors>(p, top);
  if (top < p.a.rows) tile<1, Vectors>(p, top);
}

// The columns of a transposed matrix lie far apart, and would crowd into a few of the cache's sets.
HWY_INLINE Matrix gathered(const Matrix& a, Real* buffer) {
  for (int k = 0; k < a.columns; ++k) {
    for_each_chunk(a.rows, [=](auto at) HWY_ATTR {
      at.store(at.load(a.data + k * a.column_step), buffer + k * a.rows);
    });
  }
  return {buffer, a.rows, a.columns, 1, a.rows};
}

// The product with a block of b. The tiles read whole vectors along b's rows: where they lie if b
// allows that and is small or little used, and otherwise in a copy.
HWY_INLINE void by_block(const Matrix& a, const Matrix& b, int each_width, Rows<const Real> start,
                         Rows<Real> c) {
  HWY_ALIGN Real panels[block_of_b];
  HWY_ALIGN Real rows_of_a[block_of_a];
  const bool is_worth_copying = a.rows > 48 && b.rows * b.row_step > 2 * block_of_a;
  const auto is_packed = [&](int width) {
    return b.column_step != 1 || width % lanes != 0 || is_worth_copying;
  };
  const int most_rows = block_of_a / b.rows / 24 * 24;
  const bool gathers = a.column_step * a.columns > block_of_a && b.columns > 2 * panel_width;

  for (int top = 0; top < a.rows; top += most_rows) {
    Matrix rows = a.part(top, 0, std::min(most_rows, a.rows - top), a.columns);
    if (gathers) rows = gathered(rows, rows_of_a);
    Real* copy = panels;
    for (int left = 0; left < b.columns; left += each_width) {
      const int width = std::min(each_width, b.columns - left);
      Rows<const Real> panel{b.data + left, b.row_step};
      if (is_packed(width)) {
        if (top == 0) pack(b.part(0, left, b.rows, width), {copy, panel_width});
        panel = {copy, panel_width};
        if (a.rows > most_rows) copy += b.rows * panel_width;
      }
      column_of_tiles({rows, panel, start_at(start, top, left), {c[top] + left, c.step}, width});
    }
  }
}

HWY_NOINLINE HWY_FLATTEN void by_tiles(const Matrix& a, const Matrix& b, Rows<const Real> start,
                                       Rows<Real> c) {
  const int each_width = lanes * even_part((b.columns + lanes - 1) / lanes, tile_vectors);
  const int each_depth = even_part(b.rows, panel_depth);
  const int most_columns = block_of_b / (each_depth * panel_width) * each_width;
  for (int k = 0; k < b.rows; k += each_depth) {
    const int depth = std::min(each_depth, b.rows - k);
    for (int left = 0; left < b.columns; left += most_columns) {
      by_block(a.part(0, k, a.rows, depth),
               b.part(k, left, depth, std::min(most_columns, b.columns - left)), each_width,
               start_at(start, 0, left), {c[0] + left, c.step});
    }
    start = {c.data, c.step};
  }
}

// The dot products of Height rows of a with Width columns of b, all contiguous along k. Their
// vectors of partial sums are added up a block at a time.
template <int Height, int Width>
HWY_INLINE void dots(Rows<const Real> a, Rows<const Real> b, int depth, Rows<const Real> start,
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
    HWY_UNROLL(4)
    for (int i = 0; i < Height; ++i) {
      const auto first = start.data == nullptr ? hn::Zero(tag) : hn::LoadU(tag, start[i] + j);
      hn::StoreU(hn::Add(hn::LoadU(tag, totals + i * Width + j), first), tag, c[i] + j);
    }
  }
}

template <int Height>
HWY_INLINE void row_of_dots(const Real* rows, const Matrix& a, const Matrix& b,
                            Rows<const Real> start, Rows<Real> c) {
  const auto next = [&](int left, auto width) HWY_ATTR {
    dots<Height, decltype(width)::value>({rows, a.row_step},
                                         {b.data + left * b.column_step, b.column_step}, b.rows,
                                         start_at(start, 0, left), {c[0] + left, c.step});
    return left + width;
  };
  int left = 0;
  while (left + 4 <= b.columns) left = next(left, std::integral_constant<int, 4>());
  if (left + 2 <= b.columns) left = next(left, std::integral_constant<int, 2>());
  if (left < b.columns) next(left, std::integral_constant<int, 1>());
}

template <int Height = tile_vectors>
HWY_NOINLINE HWY_FLATTEN void by_dots(const Matrix& a, const Matrix& b, Rows<const Real> start,
                                      Rows<Real> c, int top = 0) {
  for (; top + Height <= a.rows; top += Height) {
    row_of_dots<Height>(a.data + top * a.row_step, a, b, start_at(start, top, 0), {c[top], c.step});
  }
  if constexpr (Height > 1) {
    if (top < a.rows) by_dots<Height / 2>(a, b, start, c, top);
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
    by_tiles(b.transposed(), a.part(top, 0, rows, a.columns).transposed(), {},
             {buffer, panel_width});
    transpose_rows({buffer, panel_width}, b.columns, rows, {c[top], c.step});
  }
}

// Computes a part of a product that is `rows` by `columns`. The choice of loop looks at the whole,
// so that a part gets the very numbers that it would get in the whole.
HWY_INLINE void multiply_part(const Matrix& a, const Matrix& b, Rows<const Real> start,
                              Rows<Real> c, int rows, int columns) {
  if (a.column_step == 1 && b.row_step == 1) {
    if (a.columns >= lanes && rows == 1) return by_dots<1>(a, b, start, c);
    if (a.columns >= lanes && columns < 4) return by_dots<4>(a, b, start, c);
    if (a.columns >= lanes && (rows <= 8 || columns <= lanes / 2)) return by_dots(a, b, start, c);
    if (rows <= 4) {
      static constexpr std::array loops{by_strips<0>, by_strips<1>, by_strips<2>, by_strips<3>,
                                        by_strips<4>, by_strips<5>, by_strips<6>};
      const bool is_known = b.rows == b.column_step && b.rows < std::ssize(loops);
      const auto loop = loops[is_known ? b.rows : 0];
      if (a.rows == 1) return loop(a.data, b, start.data, c.data);
      for (int i = 0; i < a.rows; ++i) {
        loop(a.data + i * a.row_step, b, start_at(start, i, 0).data, c[i]);
      }
      return;
    }
  }
  if (pays_to_skip_zeros(a, b.columns)) return sparse_matmul(a, b, start, c);
  if (a.row_step == 1 && columns < std::min(2 * lanes, rows) && start.data == nullptr) {
    return by_transposed_tiles(a, b, c);
  }
  by_tiles(a, b, start, c);
}

// Threads take rows of c, or columns where c has few rows.
HWY_NOINLINE void multiply_in_parts(const Matrix& a, const Matrix& b, Rows<const Real> start,
                                    Rows<Real> c, std::int64_t work) {
  const bool by_rows = a.rows > (b.row_step == 1 ? b.columns / 2 : std::min(b.columns, 31));
  const int size = by_rows ? a.rows : b.columns;
  const int least = std::max<int>(16, size * multiply_adds_per_thread / work);
  split(size, least, [&](int first, int count) HWY_ATTR {
    const int top = by_rows ? first : 0;
    const int left = by_rows ? 0 : first;
    multiply_part(a.part(top, 0, by_rows ? count : a.rows, a.columns),
                  b.part(0, left, b.rows, by_rows ? b.columns : count), start_at(start, top, left),
                  {c[top] + left, c.step}, a.rows, b.columns);
  });
}

// An empty matrix has no address to count from.
HWY_NOINLINE void multiply_empty(int rows, int columns, Rows<const Real> start, Rows<Real> c) {
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) c[i][j] = start.data == nullptr ? 0 : start[i][j];
  }
}

void multiply(const Matrix& a, const Matrix& b, Rows<const Real> start, Rows<Real> c) {
  const std::int64_t multiply_adds = std::int64_t{a.rows} * a.columns * b.columns;
  if (multiply_adds == 0) return multiply_empty(a.rows, b.columns, start, c);
  if (multiply_adds >= elements_per_thread) {
    // A thin product is split as soon as an elementwise op on its large side would be, so that
    // each core finds that side's rows in its own cache.
    constexpr std::int64_t cost_of_element = multiply_adds_per_thread / elements_per_thread + 1;
    const std::int64_t work =
        std::max(multiply_adds, cost_of_element * a.rows * std::max(a.columns, b.columns));
    if (work >= 2 * multiply_adds_per_thread) return multiply_in_parts(a, b, start, c, work);
  }
  multiply_part(a, b, start, c, a.rows, b.columns);
}

// With so few rows, only a wide tile has enough sums to keep the processor busy. The last one,
// across or down, may overlap the one before.
template <int Height, int Vectors>
HWY_FLATTEN void by_wide_tiles(const Product& p) {
  const int last = (p.b.columns - 1) / lanes * lanes - (Vectors - 1) * lanes;
  for (int left = 0;; left = std::min(left + Vectors * lanes, last)) {
    const PanelProduct panel{Matrix::of(p.a.data, p.a.rows, p.a.columns),
                             {p.b.data + left, p.b.row_step},
                             start_at({p.bias, 0}, 0, left),
                             {p.c + left, p.b.columns},
                             std::min(Vectors * lanes, p.b.columns - left)};
    for (int top = 0; top < (Height == 1 ? 1 : p.a.rows); top += Height) {
      tile<Height, Vectors>(panel, Height == 1 ? 0 : std::min(top, p.a.rows - Height));
    }
    if (left == last) return;
  }
}

template <int Height, int Vectors = Height == 1 ? 8 : 6>
Product::Loop wide_tiles_for(int vectors) {
  if constexpr (Vectors > 1) {
    if (even_part(vectors, Vectors) < Vectors) return wide_tiles_for<Height, Vectors - 1>(vectors);
  }
  return by_wide_tiles<Height, Vectors>;
}

template <int Width>
HWY_FLATTEN void by_few_dots(const Product& p) {
  for (int i = 0; i < p.a.rows; ++i) {
    dots<1, Width>({p.a.data + i * p.a.row_step, 0}, {p.b.data, p.b.column_step}, p.b.rows,
                   {p.bias, 0}, {p.c + i * Width, 0});
  }
}

void by_any_loop(const Product& p) { multiply(p.a, p.b, {p.bias, 0}, {p.c, p.b.columns}); }

Product::Loop loop_for(const Matrix& a, const Matrix& b) {
  if (a.rows < 1 || a.rows > 5 || a.columns == 0) return by_any_loop;
  if (Product::is_worth_copying(b)) {
    const int vectors = (b.columns + lanes - 1) / lanes;
    return a.rows == 1 ? wide_tiles_for<1>(vectors) : wide_tiles_for<2>(vectors);
  }
  static constexpr std::array loops{by_any_loop, by_few_dots<1>, by_few_dots<2>, by_any_loop,
                                    by_few_dots<4>};
  return loops[b.columns];
}

// In squares, each of which is read and written within the L1 cache.
void transpose_matrix(Rows<const Real> x, int rows, int columns, Rows<Real> y) {
  constexpr int side = 64;
  for (int top = 0; top < rows; top += side) {
    for (int left = 0; left < columns; left += side) {
      transpose_rows({x[top] + left, x.step}, std::min(side, rows - top),
                     std::min(side, columns - left), {y[left] + top, y.step});
    }
  }
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(multiply);
HWY_EXPORT(loop_for);
HWY_EXPORT(transpose_matrix);

void matmul(const Matrix& a, const Matrix& b, Rows<const Real> start, Rows<Real> c) {
  HWY_DYNAMIC_DISPATCH(multiply)(a, b, start, c);
}

Product::Product(const Matrix& x, const Matrix& weights, const Real* start, Real* y, Real* room)
    : a(x), b(weights.transposed()), bias(start), c(y), loop(HWY_DYNAMIC_DISPATCH(loop_for)(a, b)) {
  if (!is_worth_copying(b) || b.rows == 0) return;
  b = {room, b.rows, b.columns, row_step_of_copy(b), 1};
  std::fill_n(room, b.rows * b.row_step, 0);
  transpose({weights.data, weights.row_step}, b.columns, b.rows, {room, b.row_step});
}

void transpose(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  HWY_DYNAMIC_DISPATCH(transpose_matrix)(from, rows, columns, to);
}

}  // namespace tapewalk::kernels
#endif
