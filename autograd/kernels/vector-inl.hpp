// Loads and stores that every kernel needs. Highway includes a kernel file once for each
// instruction set, and this guard lets the header in again each time.
#if defined(TAPEWALK_VECTOR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPEWALK_VECTOR_INL
#undef TAPEWALK_VECTOR_INL
#else
#define TAPEWALK_VECTOR_INL
#endif

#include <hwy/highway.h>

#include "autograd/kernels/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tapewalk::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// V is the widest vector of Reals. Highway's functions take the tag `d` to know which is meant.
using D = hn::ScalableTag<Real>;
using V = hn::Vec<D>;
inline constexpr D d;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(d));

HWY_INLINE V all(double value) { return hn::Set(d, static_cast<Real>(value)); }

// Loads `count` values, at most a vector's worth, and zeros after them. Nothing past them is read.
template <class Tag>
HWY_INLINE hn::Vec<Tag> load_first(Tag tag, const Real* from, int count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  if (count == width) return hn::LoadU(tag, from);
  if constexpr (width > 1) {
    const hn::Half<Tag> half;
    if (count > width / 2) {
      return Combine(tag, load_first(half, from + width / 2, count - width / 2),
                     hn::LoadU(half, from));
    }
    return Combine(tag, hn::Zero(half), load_first(half, from, count));
  }
  return hn::Zero(tag);
#else
  return hn::MaskedLoad(hn::FirstN(tag, count), tag, from);
#endif
}

// Stores the first `count` lanes, at most a vector's worth.
template <class Tag>
HWY_INLINE void store_first(hn::Vec<Tag> values, Tag tag, Real* to, int count) {
#if HWY_MEM_OPS_MIGHT_FAULT
  constexpr int width = static_cast<int>(hn::MaxLanes(Tag()));
  if (count == width) return hn::StoreU(values, tag, to);
  if constexpr (width > 1) {
    const hn::Half<Tag> half;
    if (count <= width / 2) return store_first(LowerHalf(half, values), half, to, count);
    hn::StoreU(LowerHalf(half, values), half, to);
    store_first(UpperHalf(half, values), half, to + width / 2, count - width / 2);
  }
#else
  hn::BlendedStore(values, hn::FirstN(tag, count), tag, to);
#endif
}

// One vector's worth of an array, from element `start` on; only the last one can be part full.
template <bool Full>
struct Chunk {
  static constexpr bool full = Full;
  int start, count;

  HWY_INLINE V load(const Real* array) const {
    return Full ? hn::LoadU(d, array + start) : load_first(d, array + start, count);
  }
  HWY_INLINE void store(V values, Real* array) const {
    Full ? hn::StoreU(values, d, array + start) : store_first(values, d, array + start, count);
  }
};

// Calls body(chunk) for each chunk of `size` elements, so that a loop and its ragged end are
// written once.
template <class Body>
HWY_INLINE void for_each_chunk(int size, const Body& body) {
  int start = 0;
  for (; start + lanes <= size; start += lanes) body(Chunk<true>{start, lanes});
  if (start < size) body(Chunk<false>{start, size - start});
}

}  // namespace tapewalk::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
