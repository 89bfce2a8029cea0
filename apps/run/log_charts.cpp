#include "apps/run/log_charts.hpp"

#include <algorithm>

namespace tapewalk {
namespace {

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

const KnownColumn* known_column(std::string_view name) {
  const KnownColumn* found = std::ranges::find(known_columns, name, &KnownColumn::name);
  return found == std::end(known_columns) ? nullptr : found;
}

}  // namespace

LineChart log_chart(const std::string& column, std::vector<Curve> curves,
                    std::optional<double> solved_at) {
  if (column == "explained_variance") {  // Far below zero, only the sign is of interest.
    for (Curve& curve : curves) {
      for (Sample* part : {&curve.y, &curve.low, &curve.high}) {
        for (double& value : *part) value = std::max(value, -1.0);
      }
    }
  }
  const KnownColumn* known = known_column(column);
  return {.title = known != nullptr ? known->title : column,
          .x_label = "environment steps",
          .y_label = known != nullptr ? known->unit : column,
          .curves = std::move(curves),
          .solved_at = known != nullptr && known->is_return ? solved_at : std::nullopt};
}

LineChart reasoning_chart(const std::string& column, std::vector<Curve> curves) {
  LineChart chart = log_chart(column, std::move(curves), std::nullopt);
  chart.x_label = "GRPO steps";
  for (const KnownColumn& known : reasoning_columns) {
    if (known.name != column) continue;
    chart.title = known.title;
    chart.y_label = known.unit;
  }
  return chart;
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
