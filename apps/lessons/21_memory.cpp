// Lesson 21: memory. Only a maze's first observation says which way to turn at its end.

#include "apps/lessons/lesson.hpp"
#include "rl/core.hpp"

using namespace tapewalk;

constexpr int width = 16;

// h' = tanh(W [x, h] + b)
struct PlainCell : Cell {
  PlainCell(int inputs, Random& random) : Cell(width), layer(inputs + width, width, random) {}
  Var step(Var x, Var& h) const override { return h = tanh(layer(concat({x, h}, 1))); }
  void visit(Visitor& visitor) override { visitor.child("layer", layer); }
  Linear layer;
};

// h' = (1 - z) h + z tanh(W x + b), where the gate z starts nearly shut.
struct GatedCell : Cell {
  GatedCell(int inputs, Random& random)
      : Cell(width), gate(inputs, width, random), candidate(inputs, width, random) {}
  Var step(Var x, Var& h) const override {
    const Var z = sigmoid(gate(x) - 3);
    return h = (1 - z) * h + z * tanh(candidate(x));
  }
  void visit(Visitor& visitor) override {
    visitor.child("gate", gate);
    visitor.child("candidate", candidate);
  }
  Linear gate, candidate;
};

// The size of d(sum of the last state) / d(first state), over a corridor of so many steps.
double gradient_across(const Cell& cell, int steps) {
  Tape tape;
  const Var first = tape.variable(Tensor::zeros({1, width}));
  Var h = first;
  for (int t = 0; t < steps; ++t) cell.step(tape.constant(Tensor::zeros({1, 2})), h);
  return mean(abs(tape.backward(sum(h))[first])).item();
}

Sequential forgetful(int inputs, int outputs, Random& random) {
  return mlp({inputs, width, outputs}, Activation::tanh, random);
}

template <class Kind>
Sequential remembering(int inputs, int outputs, Random& random) {
  return Sequential(Kind(inputs, random), Linear(width, outputs, random));
}

using Maker = Sequential (*)(int inputs, int outputs, Random& random);

Curve train(const Environment& maze, Policy& policy, Maker make, Random& random) {
  Actor actor(policy, 3e-2);
  actor.normalization = Normalize::by_batch;
  Critic critic(make(maze.spec().observation_size, 1, random), 3e-2, 0.99);
  Collector collector(maze, 16, random.stream(0));
  Batch batch;
  Metrics metrics;
  Curve curve;
  while (collector.steps_taken < 100'000) {
    collector.collect_rollout(policy, 64, batch);
    log_returns(batch, curve);
    ppo_update(actor, critic, batch, {.epochs = 2, .minibatch = 512}, metrics);
  }
  return curve;
}

Result measure(const std::string& name, const Environment& maze, Maker make) {
  const auto run = [&](Random random) {
    Policy policy(maze.spec(), make(maze.spec().observation_size, 2, random));
    return train(maze, policy, make, random);
  };
  return over_seeds(name, 8, run, 200);
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  Random random(lesson_seed());
  const PlainCell plain(2, random);
  const GatedCell gated(2, random);
  for (const int steps : {1, 10, 30}) {
    fmt::print("across {:2} steps: plain {:.0e}, gated {:.2f}\n", steps,
               gradient_across(plain, steps), gradient_across(gated, steps));
  }
  lesson.claim(gradient_across(plain, 30) < 1e-4 && gradient_across(gated, 30) > 0.1,
               "the gradient vanishes in the plain cell, and passes through the gated one\n");

  const TMaze maze(30);
  const Result few = measure("4 frames", maze.with_frames(4), forgetful);
  const Result all = measure("32 frames", maze.with_frames(32), forgetful);
  const Result kept = measure("gated cell", maze, remembering<GatedCell>);
  lesson.claim(few.score < 0.2 && all.score > 0.9, "frames help only if they reach the cue");
  lesson.claim(kept.score > 0.9, "a gated state learns to hold the cue");
  lesson.save("memory.svg", LineChart{"A T-maze with a corridor of 30 cells",
                                      "environment steps",
                                      "return, mean of 200 episodes",
                                      {few.curve, all.curve, kept.curve}}
                                .to_svg());
  return lesson.status();
}
