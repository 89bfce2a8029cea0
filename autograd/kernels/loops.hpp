#pragma once

// A plain loop over numbers, made fast: the compiler vectorizes it once for each instruction set,
// the widest that the processor has is run, and a long loop is split among the threads.
//
//   map([](Real a, Real b) { return a * b; }, a, b, y);
//
// To be vectorized, a body may use arithmetic, comparisons, ?: and the functions of simd_math.hpp.

#include <algorithm>
#include <cstdint>

#include "autograd/kernels/strided.hpp"
#include "base/inline.hpp"
#include "base/parallel.hpp"

// Inlines all that a function calls, so that all of it is compiled for the same instructions.
#define TAPEWALK_FLATTEN __attribute__((flatten))

// Promises that no turn of the next loop reads what another writes. Clang would take that to cover
// the body's own variables too, and share one among several turns. So it is left to check addresses
// as the loop starts, but for those marked __restrict.
#ifdef __clang__
#define TAPEWALK_INDEPENDENT _Pragma("clang loop vectorize(enable)")
#else
#define TAPEWALK_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tapewalk::kernels {

// Handing less work than this to another core costs more than it saves.
inline constexpr int elements_per_thread = 16384;
inline constexpr std::int64_t multiply_adds_per_thread = 2'000'000;

// Calls work(first, count) on parts of [0, size), each at least `least` long, one for each thread.
// Parts start at multiples of 64 or, if they are short, of 16, so that two threads do not write to
// one cache line. Every result is computed whole inside one part, so the cuts cannot change it.
void split_among_threads(int size, int least, FunctionRef<int, int> work);

// The same, except that a small job stays on this thread.
template <class Work>
TAPEWALK_INLINE void split(int size, int least, const Work& work) {
  if (size / 2 < least) return work(0, size);
  split_among_threads(size, least, work);
}

// One of a job's items, such as an image, with the piece that it is in and the worker that runs it.
struct Task {
  int item, piece, worker;
};

// Runs a job's items in pieces, which depend on the job alone, so that sums kept for each piece are
// the same on any number of threads. A worker runs one item at a time, and can have its own buffer.
class Team {
 public:
  Team(int items, std::int64_t multiply_adds_each)
      : items_(items),
        pieces_(std::clamp<std::int64_t>(items * multiply_adds_each / multiply_adds_per_thread, 1,
                                         std::clamp(items, 1, 8))),
        workers_(pieces_ == 1 ? 1 : std::min(pieces_, thread_count())) {}

  int pieces() const { return pieces_; }
  int workers() const { return workers_; }

  template <class Work>
  void run(const Work& work) const {
    parallel_for(workers_, [&](int worker) {
      for (int piece = pieces_ * worker / workers_; piece < pieces_ * (worker + 1) / workers_;
           ++piece) {
        for (int item = start(piece); item < start(piece + 1); ++item) {
          work(Task{item, piece, worker});
        }
      }
    });
  }

 private:
  int start(std::int64_t piece) const { return static_cast<int>(items_ * piece / pieces_); }

  int items_, pieces_, workers_;
};

enum class InstructionSet { baseline, avx2, avx512 };
extern const InstructionSet widest_instruction_set;

// Each of these takes a copy of the loop, which the loop's stores then cannot change.
template <class Loop>
[[gnu::noinline]] TAPEWALK_FLATTEN void with_baseline(const Loop& loop, int first, int end) {
  Loop{loop}(first, end);
}

#ifdef __x86_64__
template <class Loop>
[[gnu::target("avx2,fma")]] TAPEWALK_FLATTEN void with_avx2(const Loop& loop, int first, int end) {
  Loop{loop}(first, end);
}

template <class Loop>
[[gnu::target("avx2,fma,avx512f,avx512vl,avx512dq,avx512bw")]] TAPEWALK_FLATTEN void with_avx512(
    const Loop& loop, int first, int end) {
  Loop{loop}(first, end);
}
#endif

// Calls loop(first, end), as compiled for the widest instruction set. A native build has no other.
template <class Loop>
TAPEWALK_INLINE void vectorized(const Loop& loop, int first, int end) {
#if defined(TAPEWALK_ONLY_AVX512)
  with_avx512(loop, first, end);
#elif defined(TAPEWALK_ONLY_AVX2)
  with_avx2(loop, first, end);
#elif defined(__x86_64__)
  if (widest_instruction_set == InstructionSet::avx2) return with_avx2(loop, first, end);
  if (widest_instruction_set == InstructionSet::avx512) return with_avx512(loop, first, end);
  with_baseline(loop, first, end);
#else
  with_baseline(loop, first, end);
#endif
}

template <class Loop>
TAPEWALK_INLINE void vectorized_and_threaded(const Loop& loop, int size) {
  split(size, elements_per_thread,
        [&](int first, int count) { vectorized(loop, first, first + count); });
}

// Calls body(i) for each i below `size`, in any order. The body captures by value.
template <class Body>
TAPEWALK_INLINE void for_each(int size, const Body& body) {
  const auto loop = [=](std::ptrdiff_t first, std::ptrdiff_t end) TAPEWALK_FLATTEN {
    TAPEWALK_INDEPENDENT
    for (std::ptrdiff_t i = first; i < end; ++i) body(i);
  };
  vectorized_and_threaded(loop, size);
}

// Calls body(i, j) for each row i in turn, and for its columns j in any order.
template <class Body>
TAPEWALK_INLINE void for_each(int rows, int columns, const Body& body) {
  const auto loop = [=](std::ptrdiff_t first, std::ptrdiff_t end) TAPEWALK_FLATTEN {
    for (std::ptrdiff_t i = first; i < end; ++i) {
      TAPEWALK_INDEPENDENT
      for (std::ptrdiff_t j = 0; j < columns; ++j) body(i, j);
    }
  };
  vectorized(loop, 0, rows);
}

// Calls body(number...) for each element, with a reference to its number in each operand. The first
// `inputs` are read and the others written, as for_each_block says.
template <class Body, std::size_t... K>
void for_each(const Strided* operands, int inputs, const Body& body, std::index_sequence<K...>) {
  const auto row = [body](int columns, decltype(operands[K].data) __restrict... x)
                       TAPEWALK_FLATTEN {
                         TAPEWALK_INDEPENDENT
                         for (std::ptrdiff_t j = 0; j < columns; ++j) body(x[j]...);
                       };
  for_each_block({operands, sizeof...(K)}, inputs,
                 [&](const Rows<Real>* at, int rows, int columns) {
                   const auto loop = [=, ... x = at[K]](int first, int end) TAPEWALK_FLATTEN {
                     for (int i = first; i < end; ++i) row(columns, x[i]...);
                   };
                   vectorized(loop, 0, rows);
                 });
}

// y[i] = f(x[i]...)
template <class Function, class... Arrays>
TAPEWALK_INLINE void map_arrays(const Function& f, Out y, Arrays... x) {
  const auto part = [=](Real* __restrict to, std::ptrdiff_t first, std::ptrdiff_t end)
                        TAPEWALK_FLATTEN {
                          TAPEWALK_INDEPENDENT
                          for (std::ptrdiff_t i = first; i < end; ++i) to[i] = f(x[i]...);
                        };
  const auto loop = [=, to = y.data()](int first, int end)
                        TAPEWALK_FLATTEN { part(to, first, end); };
  vectorized_and_threaded(loop, static_cast<int>(y.size()));
}

// y[i] = f(x[i])
template <class Function>
TAPEWALK_INLINE void map(const Function& f, In x, Out y) {
  map_arrays(f, y, x.data());
}

// y[i] = f(a[i], b[i])
template <class Function>
void map(const Function& f, In a, In b, Out y) {
  map_arrays(f, y, a.data(), b.data());
}

// y[i] = f(x[i]...), for inputs in any layout.
template <class Function, class... Inputs>
void map_strided(const Function& f, Out y, const Inputs&... x) {
  const std::array<Strided, sizeof...(x) + 1> operands{x..., In(y)};
  for_each_block(operands, sizeof...(x), [&](const Rows<Real>* at, int rows, int columns) {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      for (int i = 0; i < rows; ++i) {
        map_arrays(f, Out(at[sizeof...(K)][i], columns), static_cast<const Real*>(at[K][i])...);
      }
    }
    (std::index_sequence_for<Inputs...>());
  });
}

}  // namespace tapewalk::kernels
