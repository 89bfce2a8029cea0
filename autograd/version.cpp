#include "autograd/version.hpp"

#include <mutex>
#include <vector>

#include "base/error.hpp"

namespace tapewalk {
namespace {

// The counters whose owners are gone.
struct Spare {
  std::mutex mutex;
  std::vector<Version::Counter*> counters;
  int made = 0;
};

Spare& spare() {
  static auto* const never_destroyed = new Spare;
  return *never_destroyed;
}

Version::Counter* take_counter() {
  const std::lock_guard lock(spare().mutex);
  if (spare().counters.empty()) return new Version::Counter{.index = spare().made++};
  Version::Counter* counter = spare().counters.back();
  spare().counters.pop_back();
  return counter;
}

}  // namespace

const Version::Counter Version::unowned;

Version::Version(Tape* tape) : counter_(take_counter()), first_(counter_->count) {
  counter_->tape = tape;
  counter_->original = nullptr;
}

Version::~Version() {
  advance();
  const std::lock_guard lock(spare().mutex);
  spare().counters.push_back(counter_);
}

void refuse_expired_var() {
  fail(
      "this Var has expired: its tape was reset or has ended, or it was never given a value. To "
      "keep a result past tape.reset(), take its .tensor() or .item() before. In a rule, capture "
      "by value: [=], not [&]");
}

void refuse_changed_numbers(Version::Stamp source) {
  require(source != Version::Stamp(),
          "a Sequential stored only the activation of these numbers. Call its layers one by one");
  require(source.counter->tape == nullptr,
          "this gradient was a sum so far, and the backward pass has since added to it");
  fail(
      "a parameter has changed or ended since the tape read it. Call backward before the "
      "optimizer's step, or run the forward pass again");
}

}  // namespace tapewalk
