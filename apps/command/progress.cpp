#include "apps/command/progress.hpp"

#include "apps/report/canvas.hpp"
#include "apps/report/table.hpp"
#include "apps/run/history.hpp"

namespace tapewalk {

void Progress::show(const Trainer& trainer) {
  for (const Episode& episode : trainer.batch().finished) {
    recent_.push_back(episode.total_reward);
    if (recent_.size() > History::recent_episodes) recent_.pop_front();
  }
  const double share = std::min(1.0, trainer.progress());
  if (!screen_.is_terminal()) {
    const int tenths = static_cast<int>(10 * share);
    if (tenths > tenths_shown_) {
      screen_.draw({fmt::format("{:3}%  {}", 10 * tenths, status(trainer))});
    }
    tenths_shown_ = tenths;
    return;
  }
  if (!recent_.empty() && (curve_.empty() || share >= curve_.back().x + 0.008)) {
    curve_.push_back({share, recent_return()});
  }
  if (!screen_.is_due() && !trainer.is_done()) return;
  std::vector<std::string> lines = chart();
  lines.push_back(fmt::format("{}  {}", progress_bar(share), status(trainer)));
  screen_.draw(lines);
}

double Progress::recent_return() const { return mean_of({recent_.begin(), recent_.end()}); }

std::string Progress::status(const Trainer& trainer) const {
  return fmt::format("{} steps, {} episodes{}", readable(trainer.steps()),
                     readable(trainer.episodes()),
                     recent_.empty() ? "" : fmt::format(", return {:.1f}", recent_return()));
}

std::vector<std::string> Progress::chart() const {
  const int rows = 8;
  if (curve_.empty()) return std::vector<std::string>(rows);
  const double low = std::ranges::min(curve_, {}, &Point::y).y;
  const double high = std::ranges::max(curve_, {}, &Point::y).y;
  Stroke line{{}, 0, Stroke::body};
  for (const Point& point : curve_) {
    line.points.push_back(
        {picture_width * point.x, picture_height * (point.y - low) / (high - low + 1e-9)});
  }
  std::vector<std::string> lines = to_braille({line}, 60, rows);
  for (int i = 0; i < rows; ++i) {
    const std::string label = i == 0 ? readable(high) : i == rows - 1 ? readable(low) : "";
    lines[i] = fmt::format("{:>8} |{}", label, lines[i]);
  }
  return lines;
}

}  // namespace tapewalk
