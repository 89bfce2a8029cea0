#pragma once

#include <algorithm>
#include <chrono>

#include "apps/report/table.hpp"

namespace tapewalk {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// For a chore beside some long work, such as saving it or bringing its page up to date. It comes
// round every `seconds`, or less often if it would take more than `share` of the time.
struct Pacer {
  double seconds = 2, share = 0.01;
  double due = 1;  // The first time.
  Stopwatch watch{};

  template <class Chore>
  void if_due(const Chore& chore) {
    const double start = watch.seconds();
    if (start < due) return;
    chore();
    if (seconds > 0) due = start + std::max(seconds, (watch.seconds() - start) / share);
  }
};

// How long the rest of some work will take, at the pace that it has had in this process.
class TimeLeft {
 public:
  // ", 12 min left", or nothing while it is too early to say. The first call starts the clock.
  std::string text(double fraction_done) {
    if (first_fraction_ < 0) {
      first_fraction_ = fraction_done;
      watch_ = {};
    }
    const double seconds = watch_.seconds();
    if (seconds < 0.5 || fraction_done <= first_fraction_ || fraction_done >= 1) return "";
    const double left = seconds * (1 - fraction_done) / (fraction_done - first_fraction_);
    return ", " + readable_time(left) + " left";
  }

 private:
  Stopwatch watch_;
  double first_fraction_ = -1;
};

}  // namespace tapewalk
