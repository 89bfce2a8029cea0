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

// Keeps the error of the lowest piece that throws one, which is the one that a plain loop would
// have met. So the message does not depend on which thread was quickest.
class FirstError {
 public:
  explicit FirstError(int count) : piece_(count) {}

  void run(int piece, const std::function<void(int)>& work) noexcept {
    if (piece > piece_.load(std::memory_order_relaxed)) return;
    try {
      work(piece);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (piece > piece_) return;
      piece_ = piece;
      error_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<int> piece_;
  std::exception_ptr error_;
  std::mutex mutex_;
};

}  // namespace

void parallel_for(int count, const std::function<void(int)>& work) {
  if (count == 1) return work(0);
  HandOver start;
  HandOver finish;
  FirstError error(count);
  start.give();
  tbb::parallel_for(0, count, [&](int piece) {
    start.take();
    error.run(piece, work);
    finish.give();
  });
  finish.take();
  error.rethrow();
}

void with_threads(int limit, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  FirstError error(1);
  tbb::task_arena(limit == 0 ? cores : std::min(limit, cores)).execute([&] {
    error.run(0, [&](int /*piece*/) { work(); });
  });
  error.rethrow();
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace tapewalk
