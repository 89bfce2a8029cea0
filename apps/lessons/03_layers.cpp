// Lesson 3: layers and optimizers. A 2-16-16-1 network learns to tell two moons apart.

#include "apps/lessons/lesson.hpp"

using namespace tapewalk;

struct Moons {
  Tensor points = Tensor::zeros({200, 2});
  Tensor labels = Tensor::zeros({200, 1});  // 1 for the upper moon, -1 for the lower.
};

Moons two_moons(Random& random) {
  Moons moons;
  for (int i = 0; i < 200; ++i) {
    const double side = i % 2 == 0 ? 1 : -1;
    const double angle = random.uniform(0, std::numbers::pi);
    moons.points.row(i)[0] = side * (std::cos(angle) - 0.5) + 0.08 * random.normal();
    moons.points.row(i)[1] = side * (std::sin(angle) - 0.25) + 0.08 * random.normal();
    moons.labels[i] = side;
  }
  return moons;
}

Sequential fit(const Moons& moons, Random& random) {
  Sequential network(Linear(2, 16, random), Tanh(), Linear(16, 16, random), Tanh(),
                     Linear(16, 1, random));
  Adam adam(network.parameters(), 0.02);
  Tape tape;
  for (int step = 0; step < 500; ++step) {
    tape.reset();
    const Var margin = network(tape.constant(moons.points)) * tape.constant(moons.labels);
    const Var loss = mean(softplus(-margin));
    adam.step(tape.backward(loss));
  }
  return network;
}

double accuracy(const Module& network, const Moons& moons) {
  Tape tape;
  return mean(network(tape.constant(moons.points)) * tape.constant(moons.labels) > 0).item();
}

// The points, and the places on a fine grid where the network's output changes sign.
std::string picture(const Module& network, const Moons& moons) {
  std::vector<Curve> dots{{"upper moon"}, {"lower moon"}, {"the network's border"}};
  for (int i = 0; i < 200; ++i) {
    dots[i % 2].x.push_back(moons.points.row(i)[0]);
    dots[i % 2].y.push_back(moons.points.row(i)[1]);
  }
  Tape tape;
  for (int i = -85; i <= 85; ++i) {
    for (int j = -50; j <= 50; ++j) {
      const Real x = i / 50.0, y = j / 50.0;
      tape.reset();
      const Var corners =
          network(tape.constant(Tensor({3, 2}, {x, y, x + Real(0.02), y, x, y + Real(0.02)})));
      if (max(corners).item() < 0 || max(-corners).item() < 0) continue;
      dots[2].x.push_back(x);
      dots[2].y.push_back(y);
    }
  }
  return LineChart{"Two moons", "first input", "second input", dots, Scale::linear, true}.to_svg();
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  int perfect = 0;
  for (int seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Moons moons = two_moons(random);
    const Sequential network = fit(moons, random);
    if (seed == 0) {
      fmt::print("{}\n\n", network);
      lesson.save("moons.svg", picture(network, moons));
    }
    fmt::print("seed {}: {:.1f}% right on its own points, {:.1f}% on new ones\n", seed,
               100 * accuracy(network, moons), 100 * accuracy(network, two_moons(random)));
    perfect += accuracy(network, moons) == 1;
  }
  lesson.claim(perfect >= 9, fmt::format("{} of 10 seeds fit every point", perfect));
  return lesson.status();
}
