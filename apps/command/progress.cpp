#include "apps/command/progress.hpp"

#include <utility>

#include "apps/report/canvas.hpp"
#include "apps/report/table.hpp"
#include "apps/run/history.hpp"

namespace tapewalk {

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
  lines.push_back(fmt::format(
      "{}  {}{}{}",
      screen.is_terminal() ? progress_bar(fraction) : fmt::format("{:3}%", 10 * tenths), status(),
      recent_.empty() ? "" : ", return " + readable(recent_return()), time_left.text(fraction)));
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
