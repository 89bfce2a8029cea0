#pragma once

#include <functional>

#include "base/function_ref.hpp"

namespace tapewalk {

// Calls work(0), ..., work(count - 1), on as many threads as are free, and waits for them all.
// The pieces must not write to the same memory. For a result that is the same on any number of
// threads, no number that a piece computes may depend on how many there are. If pieces throw, the
// caller gets the exception of the lowest.
void parallel_for(int count, FunctionRef<int> work);

template <class First, class Second>
void side_by_side(const First& first, const Second& second) {
  parallel_for(2, [&](int piece) { piece == 0 ? first() : second(); });
}

// Runs `work`, letting it use at most `limit` threads. 0 means one for each core that the process
// may use, which is also what applies outside any such call.
void with_threads(int limit, const std::function<void()>& work);

// How many threads the caller may use.
int thread_count();

}  // namespace tapewalk
