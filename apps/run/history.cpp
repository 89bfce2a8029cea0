#include "apps/run/history.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <fstream>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Calls visit(step, values) for each row of a log, where values are those of the wanted columns.
// A column that the log does not have reads as NaN.
template <class Visit>
void for_each_log_row(const Path& path, const std::vector<std::string>& wanted,
                      const Visit& visit) {
  std::ifstream file(path);
  std::string line;
  require(bool(std::getline(file, line)), "cannot read {}", path.string());
  const std::vector<std::string> header = split(line, ',');
  std::vector<int> place_of(header.size(), -1);  // In `row`: the wanted columns, then the step.
  for (std::size_t i = 0; i < header.size(); ++i) {
    const auto found = std::ranges::find(wanted, folded(header[i]));
    if (found != wanted.end() || folded(header[i]) == "step") place_of[i] = found - wanted.begin();
  }
  require(std::ranges::count(place_of, wanted.size()) == 1, "{} has no column \"step\"",
          path.string());

  Sample row(wanted.size() + 1, NAN);
  for (std::int64_t number = 2; std::getline(file, line); ++number) {
    if (line.empty() || line == "\r") continue;
    std::string_view rest = line;
    for (const int place : place_of) {
      const std::string_view cell = rest.substr(0, rest.find(','));
      const std::optional<double> value = place < 0 ? 0 : to_number(cell);
      require(value.has_value(), "{}, line {}: \"{}\" is not a number", path.string(), number,
              cell);
      if (place >= 0) row[place] = *value;
      rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    }
    visit(row.back(), row);
  }
}

// Gathers rows into about 120 points of at least five rows each.
class Thinner {
 public:
  explicit Thinner(double steps) : stretch_(steps / 120) {}

  void add(double step, double value) {
    if (!std::isfinite(value)) return;
    ++count_;
    steps_ += step;
    sum_ += value;
    squares_ += value * value;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    if (count_ >= 5 && step >= start_ + stretch_) close(step);
  }

  Curve finish() {
    if (count_ > 0) close(0);
    return curve_;
  }

 private:
  void close(double step) {
    const double mean = sum_ / count_;
    const double deviation = std::sqrt(std::max(0.0, squares_ / count_ - mean * mean));
    curve_.x.push_back(steps_ / count_);
    curve_.y.push_back(mean);
    curve_.low.push_back(std::max(low_, mean - deviation));
    curve_.high.push_back(std::min(high_, mean + deviation));
    start_ = step;
    count_ = steps_ = sum_ = squares_ = 0;
    low_ = HUGE_VAL;
    high_ = -HUGE_VAL;
  }

  double stretch_;
  double start_ = 0, count_ = 0, steps_ = 0, sum_ = 0, squares_ = 0, low_ = HUGE_VAL,
         high_ = -HUGE_VAL;
  Curve curve_;
};

}  // namespace

History read_history(const Path& folder, double steps, std::optional<double> solved_at) {
  History history;
  Thinner returns(steps);
  std::deque<double> recent;
  const auto recent_mean = [&] {
    return std::accumulate(recent.begin(), recent.end(), 0.0) / recent.size();
  };
  for_each_log_row(folder / "episodes.csv", {"return"}, [&](double step, const Sample& row) {
    returns.add(step, row[0]);
    recent.push_back(row[0]);
    if (recent.size() > History::recent_episodes) recent.pop_front();
    if (solved_at && !history.steps_to_solve && recent.size() == History::recent_episodes &&
        recent_mean() >= *solved_at) {
      history.steps_to_solve = step;
    }
  });
  history.curves["return"] = returns.finish();
  history.recent_return = recent.empty() ? NAN : recent_mean();

  const std::vector<std::string> columns{"gradient_norm", "entropy", "explained_variance", "kl"};
  std::vector<Thinner> thinners(columns.size(), Thinner(steps));
  double updates = 0;
  for_each_log_row(folder / "updates.csv", columns, [&](double step, const Sample& row) {
    for (std::size_t i = 0; i < columns.size(); ++i) thinners[i].add(step, row[i]);
    history.mean_gradient_norm += (row[0] - history.mean_gradient_norm) / ++updates;
  });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    history.curves[columns[i]] = thinners[i].finish();
  }
  return history;
}

}  // namespace tapewalk
