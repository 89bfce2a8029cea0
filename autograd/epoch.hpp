#pragma once

#include <cstdint>

#include "base/aligned.hpp"

namespace tapewalk {

class Tape;

// How a handle learns that what it points at has changed or gone. The owner (a Tape, a Parameter)
// has an Epoch and advances it at every change and at its end. A handle keeps a Stamp of the count
// that it saw. Counters are reused but never freed, so a Stamp can always be checked.
class Epoch {
 public:
  struct alignas(cache_line) Counter {
    std::uint32_t count = 1;
    Tape* tape = nullptr;
  };

  struct Stamp {
    const Counter* counter = &unowned;
    std::uint32_t count = 0;

    bool is_current() const { return counter->count == count; }
    bool operator==(const Stamp&) const = default;
  };

  explicit Epoch(Tape* tape = nullptr);
  ~Epoch();

  // A copy is a new owner, and being assigned to is a change.
  Epoch(const Epoch& /*other*/) : Epoch() {}
  Epoch& operator=(const Epoch& other) {
    if (this != &other) advance();
    return *this;
  }

  void advance() { ++counter_->count; }
  Stamp stamp() const { return {counter_, counter_->count}; }

  // Whether this owner gave out the stamp, now or before a change.
  bool issued(Stamp stamp) const {
    return stamp.counter == counter_ && stamp.count - first_ <= counter_->count - first_;
  }

 private:
  static const Counter unowned;

  Counter* counter_;
  std::uint32_t first_;
};

}  // namespace tapewalk
