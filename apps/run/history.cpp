#include "apps/run/history.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "apps/run/log.hpp"

namespace tapewalk {
namespace {

// Some rows in turn, which make one point of a curve.
struct Bin {
  double count = 0, steps = 0, sum = 0, squares = 0, low = HUGE_VAL, high = -HUGE_VAL;

  void add(const Bin& other) {
    count += other.count;
    steps += other.steps;
    sum += other.sum;
    squares += other.squares;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
};

// Gathers one column into at most 160 bins that span equal numbers of steps. When the log outgrows
// them, their span doubles.
class Thinner {
 public:
  void add(double step, double value) {
    if (!std::isfinite(value) || !(step >= 0 && step < 1e18)) return;
    while (step >= span_ * bins_.size()) widen();
    bins_[step / span_].add({1, step, value, value * value, value, value});
    latest_[count_++ % latest_.size()] = value;
  }

  std::size_t count() const { return count_; }
  double recent() const {
    return std::accumulate(latest_.begin(), latest_.end(), 0.0) / std::min(count_, latest_.size());
  }

  // A point of a long log takes at least five rows, so that its band means something.
  History::Column finish(const std::string& name) const {
    History::Column column{.name = name, .recent = recent()};
    Bin all;
    Bin point;
    for (const Bin& bin : bins_) {
      all.add(bin);
      point.add(bin);
      if (point.count >= (count_ > 100 ? 5 : 1) || (point.count > 0 && all.count == count_)) {
        add_point(std::exchange(point, {}), column.curve);
      }
    }
    column.mean = all.sum / all.count;
    return column;
  }

 private:
  void widen() {
    for (std::size_t i = 1; i < bins_.size(); ++i) bins_[i / 2].add(std::exchange(bins_[i], {}));
    span_ *= 2;
  }

  static void add_point(const Bin& bin, Curve& curve) {
    const double mean = bin.sum / bin.count;
    const double variance = std::max(0.0, bin.squares / bin.count - mean * mean);
    curve.x.push_back(bin.steps / bin.count);
    curve.y.push_back(mean);
    curve.low.push_back(std::max(bin.low, mean - std::sqrt(variance)));
    curve.high.push_back(std::min(bin.high, mean + std::sqrt(variance)));
  }

  std::vector<Bin> bins_ = std::vector<Bin>(160);
  double span_ = 1;
  std::array<double, History::recent_rows> latest_{};
  std::size_t count_ = 0;
};

// A column of standard errors becomes a band of two of them around its column of means.
void fold_errors(History& history, const std::string& means, const std::string& errors) {
  const auto found = std::ranges::find(history.columns, errors, &History::Column::name);
  if (found == history.columns.end() || history.find(means) == nullptr) return;
  Curve& curve = std::ranges::find(history.columns, means, &History::Column::name)->curve;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    curve.low[i] = curve.y[i] - 2 * found->curve.at(curve.x[i]);
    curve.high[i] = curve.y[i] + 2 * found->curve.at(curve.x[i]);
  }
  history.columns.erase(found);
}

struct KnownColumn {
  std::string_view name;
  const char *title, *unit;
  bool is_return = false;
};

constexpr KnownColumn known_columns[] = {
    {"return", "Return of the training episodes", "return", true},
    {"eval_return", "Evaluations with the most likely action", "return", true},
    {"eval_return_sampled", "Evaluations with sampled actions", "return", true},
    {"length", "Length of the training episodes", "steps"},
    {"predicted_q", "Predicted Q at an episode's start", "discounted return"},
    {"observed_return", "The return that followed", "discounted return"},
    {"epsilon", "The chance of a random action", "epsilon"},
    {"temperature", "The price of entropy", "temperature"},
    {"entropy", "Entropy of the policy", "entropy, nats"},
    {"gradient_norm", "Size of the policy's gradient", "norm, before clipping"},
    {"policy_loss", "The policy's loss", "loss"},
    {"value_loss", "The critic's loss", "loss"},
    {"explained_variance", "How well the critic predicts", "explained variance"},
    {"kl", "How far each update moves the policy", "KL divergence, nats"},
    {"clip_fraction", "How often the ratio is clipped", "fraction of the steps"},
    {"learning_rate", "The policy's learning rate", "rate"},
};

// Where a run of `reason` has other words for them, or other columns.
constexpr KnownColumn reasoning_columns[] = {
    {"accuracy", "Accuracy of the sampled replies", "fraction that is right"},
    {"return", "Reward of the sampled replies", "reward"},
    {"length", "Length of the replies", "tokens"},
    {"entropy", "Entropy of the next token", "entropy, nats"},
    {"kl_from_start", "KL from the starting model", "KL divergence, nats a reply"},
    {"clip_fraction", "How often the ratio is clipped", "fraction of the tokens"},
};

const KnownColumn* known_column(std::string_view name,
                                std::span<const KnownColumn> among = known_columns) {
  const auto found = std::ranges::find(among, name, &KnownColumn::name);
  return found == among.end() ? nullptr : &*found;
}

}  // namespace

const History::Column* History::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

// A name that an earlier log has taken gets this log's name in front.
void History::read(const Path& log, std::optional<double> solved_at, bool is_growing) {
  LogReader reader(log, is_growing);
  const bool has_episodes = log.stem() == "episodes", has_updates = log.stem() == "updates";
  const std::size_t step = reader.column("step");
  const std::size_t returns = has_episodes ? reader.column("return") : 0;
  std::vector<Thinner> thinners(reader.columns().size());
  while (reader.next()) {
    const std::vector<double>& row = reader.row();
    for (std::size_t i = step + 1; i < row.size(); ++i) thinners[i].add(row[step], row[i]);
    if (has_updates) steps = row[step];
    if (!has_episodes || ++episodes < recent_rows || !solved_at || steps_to_solve) continue;
    if (thinners[returns].recent() >= *solved_at) steps_to_solve = row[step];
  }
  for (std::size_t i = 0; i < thinners.size(); ++i) {
    if (thinners[i].count() == 0) continue;
    std::string name = reader.columns()[i];
    if (find(name) != nullptr) name.insert(0, log.stem().string() + '.');
    columns.push_back(thinners[i].finish(name));
  }
}

History read_history(const Path& folder, std::optional<double> solved_at, bool is_growing) {
  History history;
  history.read(folder / "episodes.csv", solved_at, is_growing);
  history.read(folder / "updates.csv", {}, is_growing);
  if (!exists(folder / "evaluations.csv")) return history;
  history.read(folder / "evaluations.csv", {}, is_growing);
  fold_errors(history, "eval_return", "eval_error");
  fold_errors(history, "eval_return_sampled", "eval_error_sampled");
  return history;
}

LineChart log_chart(const std::string& column, std::vector<Curve> curves,
                    std::optional<double> solved_at, bool is_reasoning) {
  if (column == "explained_variance") {  // Far below zero, only the sign is of interest.
    for (Curve& curve : curves) {
      for (Sample* part : {&curve.y, &curve.low, &curve.high}) {
        for (double& value : *part) value = std::max(value, -1.0);
      }
    }
  }
  const KnownColumn* known = is_reasoning ? known_column(column, reasoning_columns) : nullptr;
  if (known == nullptr) known = known_column(column);
  return {.title = known != nullptr ? known->title : column,
          .x_label = is_reasoning ? "GRPO steps" : "environment steps",
          .y_label = known != nullptr ? known->unit : column,
          .curves = std::move(curves),
          .solved_at = known != nullptr && known->is_return ? solved_at : std::nullopt};
}

void add_history(Page& page, const History& history, std::optional<double> solved_at,
                 bool is_reasoning) {
  if (history.columns.empty()) return;
  page.heading(is_reasoning ? "GRPO" : "Learning");
  page.paragraph(fmt::format(
      "In a long run each point is the mean of a part of the run, and the band is one standard "
      "deviation within that part. {}This is one seed: another can go quite differently.",
      history.find("eval_return") == nullptr ? ""
                                             : "An evaluation along the way has only a few "
                                               "episodes, so its band is two standard errors. "));
  for (const std::string& column : charted_columns({&history})) {
    LineChart chart = log_chart(column, {history.find(column)->curve}, solved_at, is_reasoning);
    if (column == "predicted_q" && history.find("observed_return") != nullptr) {
      chart.title = "Predicted Q, and the return that followed";
      chart.curves[0].name = "Q at an episode's start";
      chart.curves.emplace_back(history.find("observed_return")->curve).name =
          "its discounted return";
    }
    if (column != "observed_return" || history.find("predicted_q") == nullptr) {
      page.chart(column, chart);
    }
  }
}

// After the returns come a user's own columns, which are what that user is looking for.
std::vector<std::string> charted_columns(const std::vector<const History*>& histories) {
  std::vector<std::string> names;
  for (const History* history : histories) {
    for (const History::Column& column : history->columns) {
      if (std::ranges::count(names, column.name) == 0) names.push_back(column.name);
    }
  }
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    const KnownColumn* known = known_column(name);
    return known == nullptr ? std::pair(1, std::ptrdiff_t{0})
                            : std::pair(known->is_return ? 0 : 2, known - known_columns);
  });
  return names;
}

}  // namespace tapewalk
