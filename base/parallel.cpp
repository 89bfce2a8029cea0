#include "base/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#ifdef TAPEWALK_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tapewalk {
namespace {

// Tells ThreadSanitizer what oneTBB guarantees: whatever a thread did before give() is visible to
// another after take(). In other builds it does nothing.
struct HandOver {
#ifdef TAPEWALK_THREAD_SANITIZER
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace

// It keeps the error of the lowest piece that throws one, which is the one that a plain loop would
// have met. So the message does not depend on which thread was quickest.
void parallel_for(int count, FunctionRef<int> work) {
  if (count == 1) return work(0);
  HandOver start;
  HandOver finish;
  std::atomic<int> failed = count;
  std::exception_ptr error;
  std::mutex mutex;
  start.give();
  tbb::parallel_for(0, count, [&](int piece) {
    start.take();
    try {
      if (piece < failed.load(std::memory_order_relaxed)) work(piece);
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (piece < failed) error = std::current_exception();
      failed = std::min<int>(failed, piece);
    }
    finish.give();
  });
  finish.take();
  if (error) std::rethrow_exception(error);
}

void with_threads(int limit, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  std::exception_ptr error;  // None passes through oneTBB, which may have another standard library.
  tbb::task_arena(limit == 0 ? cores : std::min(limit, cores)).execute([&] {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace tapewalk
