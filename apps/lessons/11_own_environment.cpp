// Lesson 11: an environment of your own, checked, and then trained with three algorithms.

#include <fmt/ranges.h>

#include "apps/lessons/lesson.hpp"
#include "envs/check.hpp"
#include "examples/gridworld.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

// A ball drops from a random place, and a gusty wind blows it about. Move the basket left (0), not
// at all (1) or right (2) to catch it. The state is the ball's x and height, and the basket's x.
struct Catch : Environment {
  Catch()
      : Environment({.name = "Catch",
                     .state_size = 3,
                     .observation_size = 2,
                     .actions = ActionSpace::discrete(3),
                     .time_limit = 100}) {}

  void reset(State state, Random& random) const override {
    state[0] = random.uniform(-1, 1);
    state[1] = 1;
  }

  Outcome step(State state, Action action, Random& random) const override {
    state[0] += 0.02 * random.normal();
    state[1] -= 0.05;
    state[2] += 0.1 * (action.index() - 1);
    const bool landed = state[1] <= 0;
    const bool caught = landed && std::abs(state[0] - state[2]) < 0.15;
    return {.reward = caught ? 1.0 : 0.0, .terminated = landed};
  }

  // The policy needs only how far off the basket is, and how much time is left.
  void observe(std::span<const double> state, std::span<Real> observation) const override {
    observation[0] = state[0] - state[2];
    observation[1] = state[1];
  }
};

Curve train(Random seeds, Algorithm algo) {
  const Catch environment;
  Settings settings = default_settings("Catch", algo);
  settings.steps = 100'000;
  return learning_curve(environment, settings, seeds);
}

void mask_and_option(Lesson& lesson) {
  const examples::Gridworld gridworld;
  const Environment& small = gridworld.with_options({{"size", "3"}});
  std::array<bool, 4> legal{true, true, true, true};
  small.mask(std::array{0.0, 2.0}, legal);
  fmt::print("\nsize 3 has {} cells; at the top right the mask is {}\n", small.spec().cells,
             fmt::join(legal, ", "));

  Tape tape;
  const Var mask = tape.constant(Tensor::vector(legal));
  const Var logits = tape.constant(Tensor::vector({5, 0, 0, 5}));
  const Var probabilities = softmax(where(mask, logits, -infinity));
  fmt::print("logits {} become probabilities {}\n", logits, probabilities);
  lesson.claim(probabilities.tensor() == Tensor::vector({0, 0.5, 0.5, 0}),
               "an illegal action is never drawn");
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  const Verdict verdict = check_env(Catch());
  lesson.claim(bool(verdict), "check_env says: " + verdict.message() + "\n");

  std::vector<Curve> curves;
  for (const auto& [name, algo] : {std::pair("REINFORCE", Algorithm::reinforce),
                                   {"A2C", Algorithm::a2c},
                                   {"PPO", Algorithm::ppo}}) {
    const Result result = over_seeds(name, 6, [algo = algo](Random r) { return train(r, algo); });
    lesson.claim(result.score > 0.8, "it catches most balls");
    curves.push_back(result.curve);
  }
  lesson.save("own-environment.svg", learning_chart("Three algorithms on Catch", curves));
  mask_and_option(lesson);
  return lesson.status();
}
