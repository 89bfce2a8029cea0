#include "apps/command/progress.hpp"

#include "apps/report/canvas.hpp"
#include "apps/report/table.hpp"
#include "apps/run/history.hpp"

namespace tapewalk {

void Progress::announce(const Path& folder) {
  screen_.say("To watch it in a browser: " + (folder / "report.html").string());
}

void Progress::add_episode(double total_reward) {
  recent_.push_back(total_reward);
  if (recent_.size() > History::recent_rows) recent_.pop_front();
}

void Progress::show(double fraction, std::int64_t steps, std::int64_t episodes) {
  fraction = std::min(1.0, fraction);
  const auto status = [&] {
    return fmt::format("{}, {}{}{}", counted(steps, "step"), counted(episodes, "episode"),
                       recent_.empty() ? "" : ", return " + readable(recent_return()),
                       time_left_.text(fraction));
  };
  time_left_.start_at(fraction);
  if (!screen_.is_terminal()) {
    const int tenths = static_cast<int>(10 * fraction);
    if (tenths > tenths_shown_) screen_.draw({fmt::format("{:3}%  {}", 10 * tenths, status())});
    tenths_shown_ = tenths;
    return;
  }
  if (!recent_.empty() && (curve_.empty() || fraction >= curve_.back().x + 0.008)) {
    curve_.push_back({fraction, recent_return()});
  }
  if (!screen_.is_due() && fraction < 1) return;
  std::vector<std::string> lines = chart();
  lines.push_back(fmt::format("{}  {}", progress_bar(fraction), status()));
  screen_.draw(lines);
}

double Progress::recent_return() const { return mean_of({recent_.begin(), recent_.end()}); }

std::vector<std::string> Progress::chart() const {
  const int rows = 8;
  if (curve_.empty()) return std::vector<std::string>(rows);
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
