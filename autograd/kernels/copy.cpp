// Moving rows about. A call to memcpy for each would cost more than a short row does.

#include <fmt/format.h>

#include <cstdlib>

#include "autograd/kernels/loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "autograd/kernels/copy.cpp"
#include <hwy/foreach_target.h>

#include "autograd/kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {
namespace {

// With the widest vectors that fit in a row. The last one of a row may overlap the one before, and
// so is read first. A masked store would be slower: the next row's load would wait for it.
template <bool Adds, class Tag>
HWY_INLINE void move_with(Tag tag, Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  if constexpr (width > 1) {
    if (columns < width) return move_with<Adds>(hn::Half<Tag>(), from, rows, columns, to);
  }
  const auto result = [=](int i, int j) HWY_ATTR {
    const auto x = hn::LoadU(tag, from[i] + j);
    return Adds ? hn::Add(x, hn::LoadU(tag, to[i] + j)) : x;
  };
  if (columns == width) {
    for (int i = 0; i < rows; ++i) hn::StoreU(result(i, 0), tag, to[i]);
    return;
  }
  const bool is_scattered = columns < 256 && std::max(from.step, to.step) > 512;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; is_scattered && i + 8 < rows && j < columns; j += 16) {
      __builtin_prefetch(from[i + 8] + j);  // The processor does not foresee jumps so long.
      __builtin_prefetch(to[i + 8] + j, 1);
    }
    const auto last = result(i, columns - width);
    for (int j = 0; j + width < columns; j += width) hn::StoreU(result(i, j), tag, to[i] + j);
    hn::StoreU(last, tag, to[i] + columns - width);
  }
}

HWY_FLATTEN void copy_each_row(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  if (columns > 0 && columns < 512) return move_with<false>(d, from, rows, columns, to);
  for (int i = 0; i < rows; ++i) std::copy_n(from[i], columns, to[i]);
}

HWY_FLATTEN void add_each_row(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  if (columns > 0) move_with<true>(d, from, rows, columns, to);
}

// Once the compiler knows so short a length, it vectorizes across the rows.
template <int Length>
HWY_NOINLINE void fill_short_rows(const Real* HWY_RESTRICT x, int rows, Real* HWY_RESTRICT y) {
  for (int row = 0; row < rows; ++row, y += Length) {
    for (int i = 0; i < Length; ++i) y[i] = x[row];
  }
}

HWY_FLATTEN void fill_each_row(Rows<const Real> from, int rows, int columns, Real* to) {
  if (from.step == 1 && columns == 2) return fill_short_rows<2>(from.data, rows, to);
  if (from.step == 1 && columns == 3) return fill_short_rows<3>(from.data, rows, to);
  if (from.step == 1 && columns == 4) return fill_short_rows<4>(from.data, rows, to);
  for (int i = 0; i < rows; ++i, to += columns) {
    for_each_chunk(columns, [to, value = *from[i]](auto at) HWY_ATTR { at.store(all(value), to); });
  }
}

InstructionSet instruction_set() {
  if (!HWY_ARCH_X86 || lanes * sizeof(Real) < 32) return InstructionSet::baseline;
  return lanes * sizeof(Real) == 32 ? InstructionSet::avx2 : InstructionSet::avx512;
}

}  // namespace
}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tapewalk::kernels {

HWY_EXPORT(copy_each_row);
HWY_EXPORT(add_each_row);
HWY_EXPORT(fill_each_row);
HWY_EXPORT(instruction_set);

// The loops of loops.hpp use the instructions that Highway has chosen for these.
static InstructionSet chosen_by_highway() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }
const InstructionSet widest_instruction_set = chosen_by_highway();

#if defined(TAPEWALK_ONLY_AVX512) || defined(TAPEWALK_ONLY_AVX2)
// Runs before main, and before any global variable is made.
[[gnu::constructor(101)]] static void stop_on_an_older_processor() {
  __builtin_cpu_init();  // Asking Highway would load its library, which takes 3 ms to start.
  if (HWY_STATIC_TARGET == HWY_AVX2 ? __builtin_cpu_supports("avx2")
                                    : __builtin_cpu_supports("avx512vl")) {
    return;
  }
  fmt::print(stderr,
             "This program was built for a processor with {}, which this one lacks. Build it again "
             "here (delete build/), or for any processor with -DTAPEWALK_NATIVE=OFF.\n",
             HWY_STATIC_TARGET == HWY_AVX2 ? "AVX2" : "AVX-512");
  std::exit(1);
}
#endif

void copy_rows(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  HWY_DYNAMIC_DISPATCH(copy_each_row)(from, rows, columns, to);
}

void add_rows(Rows<const Real> from, int rows, int columns, Rows<Real> to) {
  HWY_DYNAMIC_DISPATCH(add_each_row)(from, rows, columns, to);
}

void fill_rows(Rows<const Real> from, int rows, int columns, Real* to) {
  HWY_DYNAMIC_DISPATCH(fill_each_row)(from, rows, columns, to);
}

}  // namespace tapewalk::kernels
#endif
