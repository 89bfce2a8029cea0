// Exercise 17, after lesson 17. Return GRPO's loss for its first step on a batch, with the group's
// mean as the baseline, and no division by a standard deviation or a length. log_probs and
// is_spoken are [replies, places], and is_spoken is 0 after a reply's end. rewards is [replies],
// and each group_size replies in a row answer one prompt.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var group_loss(Var log_probs, Var is_spoken, Var rewards, int group_size) { gap(); }

int main() {
  return grade([] { check_group_loss(group_loss); });
}
