// Lesson 1: reverse mode by hand, and then on a tape. The function is L = (a b + a)^2.

#include "apps/lessons/lesson.hpp"

using namespace tapewalk;

struct Slopes {
  double a, b;
};

// Each d_x is dL/dx. The backward lines visit the forward lines in reverse.
Slopes by_hand(double a, double b) {
  const double p = a * b;
  const double s = p + a;
  // L = s * s

  const double d_s = 2 * s;
  const double d_p = d_s;
  double d_a = d_s;  // Through s = p + a,
  d_a += d_p * b;    // and again through p = a * b.
  const double d_b = d_p * a;
  return {d_a, d_b};
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  const Slopes hand = by_hand(2, 3);
  fmt::print("By hand: dL/da = {}, dL/db = {}\n\n", hand.a, hand.b);

  Tape tape;
  const Var a = tape.variable(2);
  const Var b = tape.variable(3);
  const Var s = a * b + a;
  const Var loss = s * s;
  const Gradients gradients = tape.backward(loss);
  fmt::print("{}\n", to_table(gradients));
  lesson.save("tape.dot", to_dot(gradients));

  // The same sweep, one node at a time.
  Sweep sweep(loss);
  while (sweep.step()) {
    fmt::print("after node {}: dL/da = {}\n", sweep.at(), sweep.gradients()[a]);
  }

  // A gradient is a Var on the same tape, so it has a gradient too.
  const Var curvature = tape.backward(gradients[a])[a];
  fmt::print("\n");
  lesson.claim(gradients[a].item() == hand.a && gradients[b].item() == hand.b,
               "the tape agrees with the hand");
  lesson.claim(curvature.item() == 32, "d2L/da2 is 2 (b + 1)^2 = 32");
  return lesson.status();
}
