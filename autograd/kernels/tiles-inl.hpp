// The inner loops of a matrix product. Each multiplies all of a's rows by one panel: a part of b
// that is small enough for the L1 cache, and whose rows are whole vectors.
#if defined(TAPEWALK_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPEWALK_TILES_INL
#undef TAPEWALK_TILES_INL
#else
#define TAPEWALK_TILES_INL
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

#include "autograd/kernels/product.hpp"
#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {

// A multiply-add takes four cycles and two start in each, so eight sums keep a core busy. The
// widest tile is 6 rows of `tile_vectors`, which leaves a quarter of the registers for operands.
inline constexpr int sums_in_flight = 8;
inline constexpr int registers = lanes * sizeof(Real) == 64 || HWY_ARCH_ARM_A64 ? 32 : 16;
inline constexpr int tile_vectors = registers * 3 / 4 / 6;

// Height rows of c from row `top` on, which stay in registers from their start to their epilogue.
template <int Height, int Vectors>
struct Tile {
  HWY_INLINE Tile(const Product& product, int first_row) : p(product), top(first_row) {
    if (p.start.data == nullptr) {
      for_each([](V& sum, int, int) HWY_ATTR { sum = all(0); });
    } else {
      for_each([&](V& sum, int i, int j) HWY_ATTR { sum = load(p.start, i, j); });
    }
  }

  // Row i gains a(i, k) times row k of b.
  HWY_INLINE void add(int i, std::ptrdiff_t k) {
    const V factor =
        hn::Set(d, p.a.data[(top + i) * std::ptrdiff_t{p.a.row_step} + k * p.a.column_step]);
    HWY_UNROLL(8)
    for (int j = 0; j < Vectors; ++j) {
      sums[i][j] =
          hn::MulAdd(factor, hn::LoadU(d, p.b.data + k * p.b.row_step + j * lanes), sums[i][j]);
    }
  }

  HWY_INLINE void apply_epilogue() {
    const Rows<const Real> y{p.y, p.c.step};
    if (p.epilogue == Epilogue::relu) {
      for_each([](V& x, int, int) HWY_ATTR { x = hn::IfThenZeroElse(hn::Lt(x, all(0)), x); });
    } else if (p.epilogue == Epilogue::relu_slope) {
      for_each([&](V& x, int i, int j)
                   HWY_ATTR { x = hn::IfThenElseZero(hn::Gt(load(y, i, j), all(0)), x); });
    } else if (p.epilogue == Epilogue::tanh_slope) {
      for_each([&](V& x, int i, int j) HWY_ATTR {
        x = hn::Mul(x, hn::NegMulAdd(load(y, i, j), load(y, i, j), all(1)));
      });
    }
  }

  HWY_INLINE void store() {
    for_each([&](V& x, int i, int j)
                 HWY_ATTR { store_first(x, d, p.c[top + i] + j * lanes, count(j)); });
  }

  HWY_INLINE int count(int j) const { return j < Vectors - 1 ? lanes : p.b.columns - j * lanes; }
  HWY_INLINE V load(Rows<const Real> from, int i, int j) const {
    return load_first(d, from[top + i] + j * lanes, count(j));
  }

  template <class Body>
  HWY_INLINE void for_each(const Body& body) {
    HWY_UNROLL(24)
    for (int n = 0; n < Height * Vectors; ++n) {
      body(sums[n / Vectors][n % Vectors], n / Vectors, n % Vectors);
    }
  }

  const Product& p;
  int top;
  V sums[Height][Vectors];
};

// Each turn of the loop over k loads Vectors + Height values and does Vectors x Height
// multiply-adds with them, so arithmetic sets the pace and not memory.
template <int Height, int Vectors, bool HasEpilogue = true>
HWY_INLINE void dense_tile(const Product& p, int top) {
  Tile<Height, Vectors> tile(p, top);
  HWY_UNROLL(2)
  for (int k = 0; k < p.a.columns; ++k) {
    HWY_UNROLL(8)
    for (int i = 0; i < Height; ++i) tile.add(i, k);
  }
  if (HasEpilogue) tile.apply_epilogue();
  tile.store();
}

template <int Vectors = tile_vectors>
HWY_NOINLINE HWY_FLATTEN void dense_tiles(const Product& product) {
  if constexpr (Vectors > 1) {
    if (product.b.columns <= (Vectors - 1) * lanes) return dense_tiles<Vectors - 1>(product);
  }
  const Product p = product;  // A copy, which the stores to c cannot change.
  int top = 0;
  const auto has_six_more = [&] { return top + 6 <= p.a.rows && top + 8 != p.a.rows; };
  if (Vectors == tile_vectors && p.b.columns == Vectors * lanes) {  // With no ragged edge to test.
    for (; has_six_more(); top += 6) dense_tile<6, Vectors>(p, top);
  }
  for (; has_six_more(); top += 6) dense_tile<6, Vectors>(p, top);
  for (; top + 4 <= p.a.rows; top += 4) dense_tile<4, Vectors>(p, top);
  for (; top + 2 <= p.a.rows; top += 2) dense_tile<2, Vectors>(p, top);
  if (top < p.a.rows) dense_tile<1, Vectors>(p, top);
}

// Many of a's numbers are 0 after a ReLU, in the gradient of a max-pool, or in one-hot rows. The
// sparse tiles leave those out, and add the others in the same order, so every bit is the same.
// Bit k of a row's mask says whether its number k is not 0. So a panel has at most 64 rows.
using Mask = std::uint64_t;
inline constexpr int mask_bits = 64;

HWY_INLINE Mask mask_of(const Real* numbers, int count) {
  Mask mask = 0;
  for_each_chunk(count, [&](auto at) HWY_ATTR {
    Mask bits = 0;
    const auto is_kept = hn::Not(hn::Eq(at.load(numbers), all(0)));
    hn::StoreMaskBits(d, is_kept, reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << at.start;
  });
  return mask;
}

// Of a transposed matrix, each lane collects the mask of one row, 32 columns at a time.
inline HWY_NOINLINE HWY_FLATTEN void find_masks(const Matrix a, Mask* masks) {
  if (a.column_step == 1) {
    for (int i = 0; i < a.rows; ++i) {  // A length that the compiler knows is unrolled.
      const Real* row = a.data + i * a.row_step;
      masks[i] = a.columns == mask_bits ? mask_of(row, mask_bits) : mask_of(row, a.columns);
    }
    return;
  }
  const hn::RebindToUnsigned<D> tag;
  std::fill_n(masks, a.rows, 0);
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
        masks[at.start + i] |= Mask{~static_cast<std::uint32_t>(each[i])} << first;
      }
    });
  }
}

// A row that is done before the others of its tile goes on with one of its zeros.
template <int Height, int Vectors>
HWY_INLINE void sparse_tile(const Product& p, int top, const Mask* masks, Mask always) {
  Tile<Height, Vectors> tile(p, top);
  Mask left[Height];
  int turns = 0;
  for (int i = 0; i < Height; ++i) {
    left[i] = masks[top + i] | always;
    turns = std::max(turns, std::popcount(left[i]));
  }
  for (; turns > 0; --turns) {
    HWY_UNROLL(4)
    for (int i = 0; i < Height; ++i) {
      tile.add(i, __builtin_ctzll(Height == 1 || left[i] != 0 ? left[i] : ~masks[top + i]));
      left[i] &= left[i] - 1;
    }
  }
  tile.apply_epilogue();
  tile.store();
}

// The panel has no gaps.
template <int Vectors = sums_in_flight>
HWY_NOINLINE HWY_FLATTEN void sparse_tiles(const Product& product, const Mask* masks) {
  if constexpr (Vectors > 1) {
    if (product.b.columns <= (Vectors - 1) * lanes) {
      return sparse_tiles<Vectors - 1>(product, masks);
    }
  }
  Product p = product;
  p.b.row_step = Vectors * lanes;  // Now the compiler knows it.

  V total = all(0);  // 0 times infinity is not 0, so such a panel gets every row.
  for (int k = 0; k < p.b.rows; ++k) {
    V sum = hn::LoadU(d, p.b.data + k * p.b.row_step);
    for (int j = 1; j < Vectors; ++j) {
      sum = hn::Add(sum, hn::LoadU(d, p.b.data + k * p.b.row_step + j * lanes));
    }
    total = hn::Add(total, sum);
  }
  const bool is_finite = hn::AllFalse(d, hn::IsNaN(hn::Sub(total, total)));
  const Mask always = is_finite ? 0 : ~Mask{0} >> (mask_bits - p.b.rows);

  constexpr int height = Vectors <= sums_in_flight / 2 ? 2 : 1;
  int top = 0;
  for (; top + height <= p.a.rows; top += height) {
    sparse_tile<height, Vectors>(p, top, masks, always);
  }
  for (; height > 1 && top < p.a.rows; ++top) sparse_tile<1, Vectors>(p, top, masks, always);
}

}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
