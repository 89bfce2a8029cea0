#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace tapewalk {

// Arrays get whole cache lines. A vector load that straddles two lines costs two loads, and two
// threads that write to one line hold each other up.
inline constexpr std::size_t cache_line = 64;

template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) {}
  bool operator==(const AlignedAllocator&) const = default;

  T* allocate(std::size_t count) {
    const std::size_t bytes = (count * sizeof(T) + cache_line - 1) / cache_line * cache_line;
    return static_cast<T*>(::operator new(bytes, std::align_val_t(cache_line)));
  }
  void deallocate(T* array, std::size_t /*count*/) {
    ::operator delete(array, std::align_val_t(cache_line));
  }
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

}  // namespace tapewalk
