#pragma once

#include <vector>

#include "base/parallel.hpp"

namespace tapewalk {

// run(0), ..., run(count - 1). Each has one thread, and together they use all cores.
template <class Run>
auto for_each_seed(int count, const Run& run) {
  std::vector<decltype(run(0))> results(count);
  parallel_for(count, [&](int i) { with_threads(1, [&] { results[i] = run(i); }); });
  return results;
}

}  // namespace tapewalk
