// Exercise 6, after lesson 6. For one episode, return G_t = r_t + gamma r_t+1 + gamma^2 r_t+2 + ...
// for every t, with a single loop. The chapter prints an answer, so close the book first.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

Tensor reward_to_go(const Tensor& rewards, double gamma) { gap(); }

int main() {
  return grade([] { check_reward_to_go(reward_to_go); });
}
