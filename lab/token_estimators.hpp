#pragma once

// The exact mean and variance of GRPO's gradient, on a task so small that every group of replies
// can be listed.
//
// There are three prompts: easy, medium and hard. A reply's first token is its answer, and only
// that is rewarded. Up to three tokens of filler follow, and then a stop. The policy has a logit
// for each prompt, of answering it rightly, and two more: of going on after a right answer, and
// after a wrong one. Filler changes no reward, so the true gradient of those two is 0.

#include <array>

#include "lab/statistics.hpp"
#include "rl/groups.hpp"

namespace tapewalk {

struct TokenEstimate {
  enum Logit { easy, medium, hard, go_on_if_right, go_on_if_wrong, logits };
  static constexpr std::array<double, logits> chances{0.95, 0.5, 0.1, 0.5, 0.5};
  static constexpr int most_filler = 3, largest_group = 16;

  GroupAdvantages variant;
  Sample mean;      // Of the gradient from one group, whose prompt is drawn at random.
  double variance;  // Of that gradient, summed over the logits.
  double bias;      // The distance from the mean to the true gradient, over that one's length.
  double angle;     // Between the two, in degrees.
};

// The gradient of the expected reward, by logit.
Sample true_token_gradient();

TokenEstimate estimate_on_tokens(const GroupAdvantages& variant);

// For each baseline, with and without each division.
std::vector<TokenEstimate> survey_on_tokens(int group_size);

}  // namespace tapewalk
