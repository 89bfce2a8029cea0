#include "apps/command/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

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

bool Screen::is_due() const {
  return std::chrono::steady_clock::now() - drawn_ > std::chrono::milliseconds(100);
}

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
  drawn_ = std::chrono::steady_clock::now();
}

// The last code clears to the end of the screen.
void Screen::say(const std::string& line) {
  if (is_terminal_ && lines_shown_ > 0) {
    std::fputs(fmt::format("\r\x1b[{}A\x1b[J", lines_shown_).c_str(), stream_);
  }
  std::fputs((line + '\n').c_str(), stream_);
  lines_shown_ = 0;
}

std::string progress_bar(double fraction) {
  fraction = std::clamp(fraction, 0.0, 1.0);
  return fmt::format("[{:.<20}] {:3}%", std::string(static_cast<int>(20 * fraction), '#'),
                     static_cast<int>(100 * fraction));
}

}  // namespace tapewalk
