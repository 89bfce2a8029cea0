#include "autograd/kernels/loops.hpp"

namespace tapewalk::kernels {

void split_among_threads(int size, int least, FunctionRef<int, int> work) {
  const int parts = std::min(thread_count(), size / least);
  const int unit = least < 1024 ? 16 : 64;
  const auto start = [&](std::int64_t part) {
    return part == parts ? size : static_cast<int>(size * part / parts / unit * unit);
  };
  parallel_for(parts, [&](int part) { work(start(part), start(part + 1) - start(part)); });
}

}  // namespace tapewalk::kernels
