#include "nn/categorical.hpp"

#include <algorithm>
#include <cmath>

namespace tapewalk {
namespace {

constexpr const char* no_distribution =
    "the logits give no probabilities: a row has a NaN or +infinity, or is all -infinity";

}  // namespace

Categorical::Categorical(Var logits) : log_probs_(log_softmax(logits)) {
  require(!std::isnan(sum(log_probs_).item()), "{}", no_distribution);
}

Tensor Categorical::sample(Random& random) const {
  const int count = log_probs_.shape()[-1];
  Tensor actions = Tensor::zeros(log_probs_.shape().without(-1));
  for (int i = 0; i < actions.size(); ++i) {
    actions[i] = pick(log_probs_.values().subspan(i * count, count), random.uniform());
  }
  return actions;
}

Var Categorical::log_prob(Var actions) const {
  const Shape rows = log_probs_.shape().without(-1);
  require(actions.shape() == rows, "logits {} need one action or label a row, {}, not {}",
          log_probs_.shape(), rows, actions.shape());
  return reshape(gather(log_probs_, -1, reshape(actions, rows.with_new_axis(-1, 1))), rows);
}

// -sum p log p. The floor changes only terms whose p is 0, from 0 * -infinity = NaN to 0.
Var Categorical::entropy() const { return -sum(exp(log_probs_) * maximum(log_probs_, -1e4), -1); }

// Lays the weights e^logit end to end, and finds the one that `uniform` of the way along falls in.
int Categorical::pick(std::span<const Real> logits, double uniform) {
  const Real largest = std::ranges::max(logits);
  double total = 0;
  for (const Real logit : logits) total += std::exp(logit - largest);
  require(total >= 1, "{}", no_distribution);

  int action = 0;
  double end = 0;
  for (const Real logit : logits.first(logits.size() - 1)) {
    end += std::exp(logit - largest);
    action += end <= uniform * total;
  }
  return action;
}

}  // namespace tapewalk
