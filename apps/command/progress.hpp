#pragma once

#include <deque>

#include "apps/command/terminal.hpp"
#include "apps/report/drawings.hpp"
#include "rl/trainer.hpp"

namespace tapewalk {

// Shows a run on standard error: on a terminal a bar and a learning curve, and anywhere else a
// plain line for each tenth of the budget.
class Progress {
 public:
  void show(const Trainer& trainer);

 private:
  double recent_return() const;
  std::string status(const Trainer& trainer) const;
  std::vector<std::string> chart() const;

  Screen screen_{stderr};
  std::deque<double> recent_;
  std::vector<Point> curve_;  // The share of the budget, and the recent return there.
  int tenths_shown_ = 0;
};

}  // namespace tapewalk
