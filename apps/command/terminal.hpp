#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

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
  bool is_due() const;  // Whether a tenth of a second has passed since the last draw.

  // Anywhere but on a terminal, the lines are simply added.
  void draw(const std::vector<std::string>& lines);

  // A line that stays, above those that are drawn again.
  void say(const std::string& line);

 private:
  std::FILE* stream_;
  bool is_terminal_;
  std::size_t lines_shown_ = 0;
  std::chrono::steady_clock::time_point drawn_;
};

// "[#####.....]  50%"
std::string progress_bar(double fraction);

}  // namespace tapewalk
