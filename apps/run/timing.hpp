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

// For a chore beside some long work, such as bringing its page up to date. It comes round every two
// seconds, or less often if that is needed to keep it to a hundredth of the time.
class Pacer {
 public:
  template <class Chore>
  void if_due(const Chore& chore) {
    const double start = watch_.seconds();
    if (start < due_) return;
    chore();
    due_ = start + std::max(2.0, 100 * (watch_.seconds() - start));
  }

 private:
  Stopwatch watch_;
  double due_ = 1;
};

// How long the rest of some work will take, at the pace that it has had in this process.
class TimeLeft {
 public:
  // Only the first call counts.
  void start_at(double fraction_done) {
    if (first_fraction_ >= 0) return;
    first_fraction_ = fraction_done;
    watch_ = {};
  }

  // ", 12 min left", or nothing while it is too early to say.
  std::string text(double fraction_done) {
    start_at(fraction_done);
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
