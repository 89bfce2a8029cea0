#define main lesson_main
#include "apps/lessons/21_memory.cpp"
#undef main
#include "docs/tools/picture.hpp"

using namespace tapewalk::pictures;

void draw_maze() {
  Picture picture(160,
                  "A corridor with a cue at its start, and a turn at its end. The last four "
                  "frames at the junction do not reach back to the cue");
  const auto cell = [](int i, int row = 0) { return Box{14 + 33 * i, 62 + 33 * row, 33, 33}; };
  picture.box(cell(0), {blue, 1.3, 0.2}, "↑");
  for (int i = 1; i < 9; ++i) picture.box(cell(i), {grey, 1.3, 0.06});
  picture.box(cell(9), {grey, 1.3, 0.06}, "?");
  picture.box(cell(9, -1), {green, 1.3, 0.2}, "+1");
  picture.box(cell(9, 1), {orange, 1.3, 0.2}, "-1");
  picture.text({30, 48}, "cue", {blue});
  picture.arrow({62, 48}, {130, 48}, {grey});
  picture.line({{212, 132}, {212, 138}, {344, 138}, {344, 132}}, {purple});
  picture.text({270, 150}, "4 frames see only these", {purple});
  picture.save("21-maze");
}

void draw_unrolled() {
  Picture picture(190,
                  "The same cell at three steps. The state goes from each to the next, and "
                  "the gradient comes back along it");
  for (int t = 0; t < 3; ++t) {
    const double x = 84 + 104 * t;
    picture.box({x - 26, 76, 52, 36}, {blue, 1.3, 0.12}, "cell");
    picture.arrow({x, 148}, {x, 115});
    picture.text({x, 160}, std::array{"the cue", "corridor", "junction"}[t]);
    picture.arrow({x, 74}, {x, 42});
    picture.text({x, 30}, t < 2 ? "action" : "the turn");
    picture.arrow({x - 76, 88}, {x - 29, 88});
    picture.text({x - 53, 76}, t == 0 ? "zeros" : "h");
    if (t > 0) picture.arrow({x - 28, 102}, {x - 75, 102}, {orange, 2});
  }
  picture.arrow({304, 42}, {304, 73}, {orange, 2});
  picture.text({136, 122}, "gradient", {orange});
  picture.save("21-unrolled");
}

// Of a trained cell, the number of the state that best tells the two cues apart, with its gate.
void draw_cue() {
  const TMaze maze(30);
  Random random(0);
  Policy policy(maze.spec(), remembering<GatedCell>(2, 2, random));
  train(maze, policy, remembering<GatedCell>, random);
  const auto& cell = static_cast<const GatedCell&>(static_cast<Sequential&>(*policy.network)[0]);

  Tape tape;
  Var h = tape.constant(Tensor::zeros({2, width}));  // A row for each cue.
  std::vector<Tensor> states, gates;
  for (int t = 0; t < 32; ++t) {
    const Real cue = t == 0 ? 1 : 0, junction = t == 31 ? 1 : 0;
    const Var x = tape.constant(Tensor({2, 2}, {cue, junction, -cue, junction}));
    gates.push_back(sigmoid(cell.gate(x) - 3).tensor());
    states.push_back(cell.step(x, h).tensor());
  }
  const auto gap = [&](int i) { return std::abs(states.back()(0, i) - states.back()(1, i)); };
  int best = 0;
  for (int i = 1; i < width; ++i) best = gap(i) > gap(best) ? i : best;

  Picture picture(340,
                  "One number of the state takes in the cue and then keeps it, while its gate "
                  "is open only at the cue");
  picture.legend({36, 14}, {{"cue: up", blue}, {"cue: down", orange}});
  const pictures::Range steps{0, 31, {0, 10, 20, 30}, "step"};
  Plot above = picture.plot({36, 46, 310, 120}, steps, {-1, 1, {-1, 0, 1}, "one number of h"});
  Plot below = picture.plot({36, 226, 310, 76}, steps, {0, 1, {0, 1}, "its gate z"});
  for (int cue = 0; cue < 2; ++cue) {
    std::vector<Point> held, gate;
    for (int t = 0; t < 32; ++t) {
      held.push_back({t, states[t](cue, best)});
      gate.push_back({t, gates[t](cue, best)});
    }
    above.line(held, {cue == 0 ? blue : orange, 2});
    below.line(gate, {cue == 0 ? blue : orange, 2});
  }
  picture.save("21-cue");
}

int main() {
  draw_maze();
  draw_unrolled();
  draw_cue();
}
