#include "lab/token_estimators.hpp"

#include <cmath>

#include "autograd/backward.hpp"
#include "autograd/ops/ops.hpp"

namespace tapewalk {
namespace {

using Logit = TokenEstimate::Logit;
constexpr std::array token_prompts{Logit::easy, Logit::medium, Logit::hard};

struct ListedReply {
  double probability;
  Real reward;
  int length;
  Sample score;  // The gradient of its log-probability.
};

ListedReply list_reply(Logit prompt, bool is_right, int filler) {
  Tensor values = Tensor::zeros({TokenEstimate::chances.size()});
  std::ranges::transform(TokenEstimate::chances, values.begin(),
                         [](double chance) { return std::log(chance / (1 - chance)); });
  Tape tape;
  const Var logits = tape.variable(values);
  const auto log_chance = [&](int logit, bool happens) {
    const Var z = sum(slice(logits, 0, logit, logit + 1));
    return log(sigmoid(happens ? z : -z));
  };
  const Logit go_on = is_right ? Logit::go_on_if_right : Logit::go_on_if_wrong;
  Var log_prob = log_chance(prompt, is_right) + filler * log_chance(go_on, true);
  if (filler < TokenEstimate::most_filler) log_prob += log_chance(go_on, false);
  const Tensor score = tape.backward(log_prob)[logits].tensor();
  return {std::exp(log_prob.item()), Real(is_right), filler + 2, {score.begin(), score.end()}};
}

std::vector<ListedReply> list_replies(Logit prompt) {
  std::vector<ListedReply> replies;
  for (const bool is_right : {true, false}) {
    for (int filler = 0; filler <= TokenEstimate::most_filler; ++filler) {
      replies.push_back(list_reply(prompt, is_right, filler));
    }
  }
  return replies;
}

// Calls visit(group, its probability) for every way to complete `group`. The order within a group
// changes nothing, so only sorted ones are listed, each with the chance of all its orders.
template <class Visit>
void for_each_group(const std::vector<ListedReply>& replies, std::size_t size,
                    std::vector<int>& group, double probability, const Visit& visit) {
  if (group.size() == size) return visit(group, probability);
  for (int next = group.empty() ? 0 : group.back(); next < std::ssize(replies); ++next) {
    group.push_back(next);
    const double more_orders = 1.0 * group.size() / std::ranges::count(group, next);
    for_each_group(replies, size, group, probability * replies[next].probability * more_orders,
                   visit);
    group.pop_back();
  }
}

// The mean over the group of advantage times score, as GRPO's first step on a batch has it.
Sample group_gradient(const std::vector<ListedReply>& replies, const std::vector<int>& group,
                      const GroupAdvantages& variant) {
  std::vector<Real> weights(group.size());
  std::vector<int> lengths(group.size());
  for (std::size_t i = 0; i < group.size(); ++i) {
    weights[i] = replies[group[i]].reward;
    lengths[i] = replies[group[i]].length;
  }
  variant.weigh(weights, lengths);
  Sample gradient(Logit::logits);
  for (std::size_t i = 0; i < group.size(); ++i) {
    for (int j = 0; j < Logit::logits; ++j) {
      gradient[j] += weights[i] * replies[group[i]].score[j] / group.size();
    }
  }
  return gradient;
}

}  // namespace

// The expected reward is the mean of the prompts' chances p, and dp / d logit = p (1 - p).
Sample true_token_gradient() {
  Sample gradient(Logit::logits);
  for (const Logit prompt : token_prompts) {
    const double chance = TokenEstimate::chances[prompt];
    gradient[prompt] = chance * (1 - chance) / token_prompts.size();
  }
  return gradient;
}

TokenEstimate estimate_on_tokens(const GroupAdvantages& variant) {
  require(variant.size >= 2 && variant.size <= TokenEstimate::largest_group,
          "only groups of 2 to {} can be listed, not of {}", TokenEstimate::largest_group,
          variant.size);
  Sample mean(Logit::logits);
  double mean_square = 0;
  for (const Logit prompt : token_prompts) {
    const std::vector<ListedReply> replies = list_replies(prompt);
    const auto add = [&](const std::vector<int>& group, double probability) {
      const Sample gradient = group_gradient(replies, group, variant);
      for (int j = 0; j < Logit::logits; ++j) {
        mean[j] += probability * gradient[j];
        mean_square += probability * gradient[j] * gradient[j];
      }
    };
    std::vector<int> empty;
    for_each_group(replies, variant.size, empty, 1.0 / token_prompts.size(), add);
  }

  const Sample truth = true_token_gradient();
  Sample error(Logit::logits);
  for (int j = 0; j < Logit::logits; ++j) error[j] = mean[j] - truth[j];
  return {variant, mean, mean_square - length_of(mean) * length_of(mean),
          length_of(error) / length_of(truth), angle_between(mean, truth)};
}

std::vector<TokenEstimate> survey_on_tokens(int group_size) {
  using Center = GroupAdvantages::Center;
  std::vector<TokenEstimate> estimates;
  for (const bool by_length : {false, true}) {
    for (const bool by_std : {false, true}) {
      for (const Center baseline : {Center::none, Center::mean, Center::leave_one_out}) {
        estimates.push_back(estimate_on_tokens({group_size, baseline, by_std, by_length}));
      }
    }
  }
  return estimates;
}

}  // namespace tapewalk
