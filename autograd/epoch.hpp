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
    int index = 0;  // No two counters have the same, so a tape can keep a table by it.
    const Counter* original = nullptr;  // If the owner is a copy, the stamp of what was copied.
    std::uint32_t original_count = 0;
  };

  struct Stamp {
    const Counter* counter = &unowned;
    std::uint32_t count = 0;

    bool is_current() const { return counter->count == count; }
    Stamp original() const { return {counter->original, counter->original_count}; }
    bool operator==(const Stamp&) const = default;
  };

  explicit Epoch(Tape* tape = nullptr);
  ~Epoch();

  Epoch(const Epoch&) = delete;
  Epoch& operator=(const Epoch&) = delete;

  void mark_as_copy_of(const Epoch& other) {
    counter_->original = other.counter_;
    counter_->original_count = other.counter_->count;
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
