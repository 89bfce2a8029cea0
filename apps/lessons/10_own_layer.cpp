// Lesson 10: a layer and three ops of your own, each checked, and then trained.

#include "apps/lessons/lesson.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

// softsign(x) = x / (1 + |x|), with a learned steepness for each feature.
struct Squash : Module {
  explicit Squash(int features) : steepness(Tensor::ones({features})) {}

  Var forward(Var x) const override {
    const Var z = x * x.tape().parameter(steepness);
    return z / (1 + abs(z));
  }
  void visit(Visitor& visitor) override { visitor.parameter("steepness", steepness); }

  Parameter steepness;
};

struct ForgetfulSquash : Squash {
  using Squash::Squash;
  void visit(Visitor& /*visitor*/) override {}
};

// A layer of layers: one decides how much of the other's output gets through.
struct Gated : Module {
  Gated(int inputs, int outputs, Random& random)
      : signal(inputs, outputs, random), gate(inputs, outputs, random) {}

  Var forward(Var x) const override { return signal(x) * sigmoid(gate(x)); }
  void visit(Visitor& visitor) override {
    visitor.child("signal", signal);
    visitor.child("gate", gate);
  }

  Linear signal, gate;
};

Var softsign(Var input) {
  const auto function = [](Real x) { return x / (1 + std::abs(x)); };
  const auto derivative = [](Real x) { return 1 / ((1 + std::abs(x)) * (1 + std::abs(x))); };
  return elementwise("softsign", input, function, derivative);
}

// A number, and its slope with respect to one input.
struct Pair {
  double value, slope;
};
Pair operator+(Pair a, Pair b) { return {a.value + b.value, a.slope + b.slope}; }
Pair operator*(Pair a, Pair b) {
  return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}

const auto area = [](auto x, auto y) { return x * x + x * y; };

void forward_mode(Lesson& lesson, const Tensor& sample) {
  const Pair along_x = area(Pair{3, 1}, Pair{2, 0});
  const Pair along_y = area(Pair{3, 0}, Pair{2, 1});
  fmt::print("value {}, slopes {} and {}\n\n", along_x.value, along_x.slope, along_y.slope);

  const auto fused = [](const std::vector<Var>& x) { return formula("area", area, x[0], x[1]); };
  lesson.claim(bool(check_gradients(fused, {sample, Tensor::vector({1, 2, 3})}, 2)),
               "the formula is right, to second order\n");
}

// y[i] = x[i + 1] - x[i], for a vector x.
Var differences(Var x) {
  const auto forward = [&](std::span<Real> y) {
    for (int i = 0; i < x.size() - 1; ++i) y[i] = x.values()[i + 1] - x.values()[i];
  };
  const auto rule = [](const Backward& back) {
    return pad(back.gradient, 0, 1, 0) - pad(back.gradient, 0, 0, 1);
  };
  return record("differences", {x.size() - 1}, {x}, forward, rule);
}

// The layer must find the steepnesses that made its targets.
Tensor learned_steepness(Random& random) {
  Squash layer(3);
  Adam adam(layer.parameters(), 0.05);
  Tape tape;
  for (int step = 0; step < 1000; ++step) {
    tape.reset();
    const Var x = tape.constant(Tensor::normal({32, 3}, random));
    const Var target = softsign(x * tape.constant(Tensor::vector({0.5, 2, 6})));
    adam.step(tape.backward(mse_loss(layer(x), target)));
  }
  return layer.steepness.value();
}

Curve train(Random seeds) {
  const NetworkMaker policy = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Sequential>(Linear(inputs, 32, random), Squash(32),
                                        Linear(32, outputs, random));
  };
  const CartPole cartpole;
  Settings settings = default_settings("CartPole-v1", Algorithm::reinforce);
  settings.steps = 200'000;
  return learning_curve(cartpole, settings, seeds, {.policy = policy});
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  Random random(lesson_seed());
  const Tensor sample = Tensor::normal({5, 3}, random);
  Squash layer(3);
  ForgetfulSquash forgetful(3);
  lesson.claim(bool(check_module(layer, sample)), "the layer passes");
  const Verdict verdict = check_module(forgetful, sample);
  lesson.claim(!verdict, "its forgetful twin does not:\n  " + verdict.message() + "\n");

  const Tensor steepness = learned_steepness(random);
  fmt::print("steepness {:.1f}\n", steepness);
  lesson.claim(std::abs(steepness[2] - 6) < 0.05, "it finds the steepest too\n");

  Gated gated(3, 2, random);
  for (const NamedParameter& each : gated.parameters()) fmt::print("{}\n", each.name);
  lesson.claim(bool(check_module(gated, sample)), "the layer of layers passes\n");

  const auto first = [](const std::vector<Var>& x) { return softsign(x[0]); };
  const auto second = [](const std::vector<Var>& x) { return square(differences(x[0])); };
  lesson.claim(bool(check_gradients(first, {sample})), "softsign's derivative is right");
  lesson.claim(bool(check_gradients(second, {Tensor::normal({4}, random)}, 2)),
               "the rule of differences is right, to second order\n");
  forward_mode(lesson, sample);

  const Result result = over_seeds("with Squash", 12, train);
  lesson.claim(result.score > 400, "a policy with the layer balances the pole");
  lesson.save("own-layer.svg", learning_chart("A policy with a layer of your own", {result.curve}));
  return lesson.status();
}
