#pragma once

#include <algorithm>
#include <cstdint>

#include "base/parallel.hpp"

namespace tapewalk::kernels {

// Handing less work than this to another core costs more than it saves.
inline constexpr int elements_per_thread = 16384;
inline constexpr std::int64_t multiply_adds_per_thread = 2'000'000;

// Of the whole matrix of which a thread computes a part.
struct Size {
  int rows, columns;
};

// Calls work(first, count) on parts of [0, size), each at least `least` long, one for each thread.
// Parts start at multiples of 16, so that two threads do not share a cache line. Every result is
// computed whole inside one part, so the cuts cannot change it.
template <class Work>
[[gnu::noinline]] void split_among_threads(int size, int least, const Work& work) {
  const int parts = std::min(thread_count(), size / least);
  const auto start = [&](std::int64_t part) {
    return part == parts ? size : static_cast<int>(size * part / parts / 16 * 16);
  };
  parallel_for(parts, [&](int part) { work(start(part), start(part + 1) - start(part)); });
}

// The same, except that a small job stays on this thread.
template <class Work>
inline void split(int size, int least, const Work& work) {
  if (size / 2 < least) return work(0, size);
  split_among_threads(size, least, work);
}

}  // namespace tapewalk::kernels
