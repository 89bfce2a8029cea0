#pragma once

#include <cstdio>
#include <deque>
#include <string>
#include <vector>

#include "apps/report/drawings.hpp"
#include "apps/run/timing.hpp"

namespace tapewalk {

// From this call on, Ctrl-C and SIGTERM only ask the program to stop. Asking again a few seconds
// later ends it at once.
void catch_interrupts();
bool stop_was_asked();

// Some lines of a terminal that are drawn again in place.
class Screen {
 public:
  explicit Screen(std::FILE* stream);

  bool is_terminal() const { return is_terminal_; }
  bool is_due() const { return since_drawn_.seconds() > 0.1; }

  // Anywhere but on a terminal, the lines are simply added.
  void draw(const std::vector<std::string>& lines);

  // A line that stays, above those that are drawn again.
  void say(const std::string& line);

 private:
  std::FILE* stream_;
  bool is_terminal_;
  std::size_t lines_shown_ = 0;
  Stopwatch since_drawn_;
};

// Shows some work on standard error: on a terminal a bar, under a learning curve if it is told of
// episodes, and anywhere else a plain line for each tenth of the work.
class ProgressDisplay {
 public:
  void add_episode(double total_reward);

  // status() is called only if something is drawn.
  void show(double fraction, const std::function<std::string()>& status);

  Screen screen{stderr};
  TimeLeft time_left;

 private:
  double recent_return() const;
  std::vector<std::string> chart() const;

  std::deque<double> recent_;
  std::vector<Point> curve_;  // The fraction of the work, and the recent return there.
  int tenths_shown_ = 0;
};

}  // namespace tapewalk
