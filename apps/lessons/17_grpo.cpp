// Lesson 17: GRPO. A GPT imitates answers to a sum, a few of which show their working. Then only
// the right answer is rewarded.

#include "apps/lessons/lesson.hpp"
#include "language/reasoner.hpp"

using namespace tapewalk;

// Three groups of four replies: to a hard prompt, a middling one and an easy one.
void advantages(Lesson& lesson) {
  Tape tape;
  const Var rewards = tape.constant(Tensor({3, 4}, {1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1}));
  const Var centred = rewards - mean(rewards, 1, keepdims);
  const Var scaled = centred / (stddev(rewards, 1, keepdims) + 1e-6);
  fmt::print("rewards\n{}\nless the group's mean\n{:5.2f}\nover its standard deviation\n{:5.2f}\n",
             rewards, centred, scaled);

  Tensor ours = rewards.tensor();
  GroupAdvantages{.size = 4}.weigh(ours, std::vector<int>(12, 1));
  lesson.claim(max(abs(tape.constant(ours) - scaled)).item() < 1e-4, "the library agrees\n");
}

// A smaller job than that of `tapewalk reason`. The curve is the accuracy in each batch.
Curve train(Random seeds, const std::string& working) {
  Reasoner reasoner(reasoning_settings({{"digits", "4"},
                                        {"width", "32"},
                                        {"imitation_steps", "500"},
                                        {"imitation_lr", "4e-3"},
                                        {"batch", "32"},
                                        {"grpo_steps", "50"},
                                        {"lr", "1e-3"},
                                        {"working", working},
                                        {"seed", std::to_string(seeds.below(1'000'000))}}));
  while (reasoner.is_imitating()) reasoner.imitate();
  Curve curve;
  while (!reasoner.is_done()) {
    curve.y.push_back(reasoner.grpo_step()["accuracy"]);
    curve.x.push_back(reasoner.grpo_steps());
  }
  return curve;
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  advantages(lesson);
  const Result some = over_seeds(
      "1 in 4 shows its working", 3, [](Random r) { return train(r, "0.25"); }, 3);
  const Result none = over_seeds(
      "none does", 1, [](Random r) { return train(r, "0"); }, 3);
  lesson.claim(some.curve.y.front() < 0.6 && some.score > 0.7, "GRPO raises the accuracy");
  lesson.claim(none.score < 0.4, "but only if the model has seen how to work a sum out");
  lesson.save(
      "grpo.svg",
      LineChart{"GRPO on sums of four digits", "GRPO steps", "accuracy", {some.curve, none.curve}}
          .to_svg());
  return lesson.status();
}
