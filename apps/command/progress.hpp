#pragma once

#include <deque>

#include "apps/command/terminal.hpp"
#include "apps/report/drawings.hpp"
#include "apps/run/timing.hpp"
#include "base/files.hpp"

namespace tapewalk {

// Shows a run on standard error: on a terminal a bar and a learning curve, and anywhere else a
// plain line for each tenth of the budget.
class Progress {
 public:
  void announce(const Path& folder);
  void add_episode(double total_reward);
  void show(double fraction, std::int64_t steps, std::int64_t episodes);

 private:
  double recent_return() const;
  std::vector<std::string> chart() const;

  Screen screen_{stderr};
  TimeLeft time_left_;
  std::deque<double> recent_;
  std::vector<Point> curve_;  // The fraction of the budget, and the recent return there.
  int tenths_shown_ = 0;
};

}  // namespace tapewalk
