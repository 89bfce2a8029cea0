// Exercise 14, after lesson 14. Write REINFORCE as a Learner. The batch is one episode. Take one
// step on chapter 6's loss: a sum over the steps, with the reward-to-go discounted by
// settings.gamma, and no baseline.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

struct MyReinforce : Learner {
  using Learner::Learner;

  void update(Batch& batch, Metrics& metrics) override { gap(); }
};

int main() {
  return grade([] { check_learner(Algorithm::of<MyReinforce>("mine", "My REINFORCE")); });
}
