#include "autograd/epoch.hpp"

#include <mutex>
#include <vector>

namespace tapewalk {
namespace {

// The counters whose owners are gone: the library's only process-wide state.
struct Spare {
  std::mutex mutex;
  std::vector<Epoch::Counter*> counters;
  int made = 0;
};

Spare& spare() {
  static auto* const never_destroyed = new Spare;
  return *never_destroyed;
}

Epoch::Counter* take_counter() {
  const std::lock_guard lock(spare().mutex);
  if (spare().counters.empty()) return new Epoch::Counter{.index = spare().made++};
  Epoch::Counter* counter = spare().counters.back();
  spare().counters.pop_back();
  return counter;
}

}  // namespace

const Epoch::Counter Epoch::unowned;

Epoch::Epoch(Tape* tape) : counter_(take_counter()), first_(counter_->count) {
  counter_->tape = tape;
  counter_->original = nullptr;
}

Epoch::~Epoch() {
  advance();
  const std::lock_guard lock(spare().mutex);
  spare().counters.push_back(counter_);
}

}  // namespace tapewalk
