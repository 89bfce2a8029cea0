#include "apps/command/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "apps/report/drawings.hpp"
#include "apps/report/table.hpp"
#include "apps/run/history.hpp"

namespace tapewalk {
namespace {

std::atomic<std::time_t> asked_to_stop_at = 0;

void on_interrupt(int signal) {
  if (asked_to_stop_at == 0) asked_to_stop_at = std::time(nullptr);
  if (std::time(nullptr) > asked_to_stop_at + 2) std::_Exit(128 + signal);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool stop_was_asked() { return asked_to_stop_at != 0; }

Screen::Screen(std::FILE* stream) : stream_(stream), is_terminal_(isatty(fileno(stream)) != 0) {}

// The escape codes move the cursor up, clear to the end of a line, and turn wrapping off and on.
void Screen::draw(const std::vector<std::string>& lines) {
  std::string text;
  if (is_terminal_ && lines_shown_ > 0) text = fmt::format("\r\x1b[{}A", lines_shown_);
  for (const std::string& line : lines) {
    text += is_terminal_ ? fmt::format("\x1b[?7l{}\x1b[K\x1b[?7h\n", line) : line + '\n';
  }
  std::fputs(text.c_str(), stream_);
  std::fflush(stream_);
  lines_shown_ = lines.size();
  since_drawn_ = {};
}

// The last code clears to the end of the screen.
void Screen::say(const std::string& line) {
  if (is_terminal_ && lines_shown_ > 0) {
    std::fputs(fmt::format("\r\x1b[{}A\x1b[J", lines_shown_).c_str(), stream_);
  }
  std::fputs((line + '\n').c_str(), stream_);
  lines_shown_ = 0;
}

void ProgressDisplay::add_episode(double total_reward) {
  recent_.push_back(total_reward);
  if (recent_.size() > History::recent_rows) recent_.pop_front();
}

void ProgressDisplay::show(double fraction, const std::function<std::string()>& status) {
  fraction = std::min(1.0, fraction);
  if (!recent_.empty() && (curve_.empty() || fraction >= curve_.back().x + 0.008)) {
    curve_.push_back({fraction, recent_return()});
  }
  const int tenths = static_cast<int>(10 * fraction);
  const bool is_new_tenth = tenths > std::exchange(tenths_shown_, std::max(tenths, tenths_shown_));
  if (!is_new_tenth && !(screen.is_terminal() && screen.is_due())) return;
  std::vector<std::string> lines = chart();
  const int percent = static_cast<int>(100 * fraction);
  const std::string bar =
      screen.is_terminal() ? fmt::format("[{:.<20}] ", std::string(percent / 5, '#')) : "";
  lines.push_back(fmt::format("{}{:3}%  {}{}{}", bar, percent, status(),
                              recent_.empty() ? "" : ", return " + readable(recent_return()),
                              time_left.text(fraction)));
  screen.draw(lines);
}

double ProgressDisplay::recent_return() const { return mean_of({recent_.begin(), recent_.end()}); }

std::vector<std::string> ProgressDisplay::chart() const {
  const int rows = 8;
  if (curve_.empty() || !screen.is_terminal()) return {};
  const double low = std::ranges::min(curve_, {}, &Point::y).y;
  const double high = std::ranges::max(curve_, {}, &Point::y).y;
  Stroke line{{}, 0, Stroke::body};
  for (const Point& point : curve_) {
    line.points.push_back(
        {picture_width * point.x, picture_height * (point.y - low) / (high - low + 1e-300)});
  }
  std::vector<std::string> lines = to_braille({line}, 60, rows);
  for (int i = 0; i < rows; ++i) {
    const std::string label = i == 0 ? readable(high) : i == rows - 1 ? readable(low) : "";
    lines[i] = fmt::format("{:>8} |{}", label, lines[i]);
  }
  return lines;
}

}  // namespace tapewalk
