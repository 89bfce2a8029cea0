#include "base/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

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

void parallel_for(int count, const std::function<void(int)>& work) {
  if (count == 1) return work(0);
  HandOver start;
  HandOver finish;
  start.give();
  tbb::parallel_for(0, count, [&](int piece) {
    start.take();
    work(piece);
    finish.give();
  });
  finish.take();
}

void with_threads(int limit, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(limit == 0 ? cores : std::min(limit, cores)).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace tapewalk
