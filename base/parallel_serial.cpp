// parallel.hpp on one thread, for a browser. No result depends on the number of threads.

#include "base/parallel.hpp"

namespace tapewalk {

void parallel_for(int count, FunctionRef<int> work) {
  for (int piece = 0; piece < count; ++piece) work(piece);
}

void with_threads(int /*limit*/, const std::function<void()>& work) { work(); }

int thread_count() { return 1; }

}  // namespace tapewalk
