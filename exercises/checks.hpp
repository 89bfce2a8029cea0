#pragma once

// A check for each exercise. It throws an Error that explains what is wrong with the answer.

#include "lab/lab.hpp"

namespace tapewalk::exercises {

struct Slopes {
  double x, y;
};

void check_chain_rule(Slopes (*answer)(double x, double y));
void check_rule(Var (*answer)(Var x, const Backward& back));
void check_log_softmax(Var (*answer)(Var logits));
void check_layer(std::unique_ptr<Module> (*answer)(int features));
void check_reward_to_go(Tensor (*answer)(const Tensor& rewards, double gamma));
void check_policy_loss(Var (*answer)(Var logits, Var actions, Var returns));
void check_baseline(Tensor (*answer)(const Batch& batch));
void check_target(double (*answer)(double reward, double next_value, Ending ending, double gamma));
void check_clip(Var (*answer)(Var ratio, Var advantage, Real clip));

// Stands where your answer goes.
[[noreturn]] void gap();

// Runs a check, prints the outcome, and returns an exit status.
int grade(const std::function<void()>& check);

}  // namespace tapewalk::exercises
