// Exercise 5, after lesson 5. Return the loss that REINFORCE minimizes for one episode, given
// logits [steps, n], actions [steps] and the weight of each step [steps]. Categorical will help.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Var policy_loss(Var logits, Var actions, Var returns) { gap(); }

int main() {
  return grade([] { check_policy_loss(policy_loss); });
}
