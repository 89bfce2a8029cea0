// Lesson 15: convolution. A small network learns to name a shape wherever in the picture it is.

#include "apps/lessons/lesson.hpp"
#include "nn/ops/convolution.hpp"
#include "rl/rl.hpp"

using namespace tapewalk;

Tensor slide(const Tensor& image, const Tensor& filter) {
  const int k = filter.shape()[0];
  Tensor map = Tensor::zeros({image.shape()[0] - k + 1, image.shape()[1] - k + 1});
  for (int i = 0; i < map.shape()[0]; ++i) {
    for (int j = 0; j < map.shape()[1]; ++j) {
      for (int u = 0; u < k; ++u) {
        for (int v = 0; v < k; ++v) map(i, j) += filter(u, v) * image(i + u, j + v);
      }
    }
  }
  return map;
}

Tensor bar() {
  Tensor image = Tensor::zeros({6, 6});
  for (int i = 1; i < 5; ++i) image(i, 2) = image(i, 3) = 1;
  return image;
}

Tensor edge_filter() { return Tensor({2, 2}, {-1, 1, -1, 1}); }

void find_edges(Lesson& lesson) {
  const Tensor image = bar(), filter = edge_filter(), map = slide(image, filter);
  fmt::print("{}\n", map);

  Tape tape;
  const Var ours = conv2d(tape.constant({1, 1, 6, 6}, image), tape.constant({1, 1, 2, 2}, filter),
                          tape.constant(Tensor::zeros({1})));
  lesson.claim(reshape(ours, {5, 5}).tensor() == map, "conv2d gives the same\n");
}

// Noisy pictures of 10 x 10, each with a plus, a cross or a ring of 3 x 3 somewhere in it.
struct Pictures {
  Pictures(int count, Random& random)
      : images(Tensor::uniform({count, 1, 10, 10}, -0.2, 0.2, random)),
        labels(Tensor::zeros({count})) {
    const std::array<std::string, 3> shapes{".#.###.#.", "#.#.#.#.#", "####.####"};
    for (int n = 0; n < count; ++n) {
      labels[n] = n % 3;
      const int top = random.below(8);
      const int left = random.below(8);
      for (int i = 0; i < 9; ++i) {
        images(n, 0, top + i / 3, left + i % 3) += shapes[n % 3][i] == '#';
      }
    }
  }
  Tensor images, labels;
};

Sequential convolutional(Random& random) {
  return Sequential(Conv2d(1, 12, 3, random), ReLU(), MaxPool2d(8), Flatten(),
                    Linear(12, 3, random));
}

Sequential dense(Random& random) {
  return Sequential(Flatten(), Linear(100, 32, random), ReLU(), Linear(32, 3, random));
}

// The curve is the accuracy on pictures that it is not trained on.
Curve train(Sequential& network, Random& random) {
  const Pictures seen(60, random), unseen(300, random);
  Adam adam(network.parameters(), 0.02);
  Tape tape;
  Curve curve;
  for (int step = 0; step <= 100; ++step) {
    tape.reset();
    if (step % 5 == 0) {
      const Var guesses = argmax(network(tape.constant(unseen.images)), 1);
      curve.x.push_back(step);
      curve.y.push_back(mean(equal(guesses, tape.constant(unseen.labels))).item());
    }
    const Var logits = network(tape.constant(seen.images));
    adam.step(tape.backward(cross_entropy(logits, tape.constant(seen.labels))));
  }
  return curve;
}

Result measure(const std::string& name, Sequential (*make)(Random&)) {
  const auto run = [&](Random random) {
    Sequential network = make(random);
    return train(network, random);
  };
  return over_seeds(name, 10, run, 1);
}

// From the game's 4 channels of 10 x 10 pixels, to the logits of three moves or to a value.
std::shared_ptr<Module> sighted(int /*inputs*/, int outputs, Random& random) {
  return std::make_shared<Sequential>(Conv2d(4, 8, 3, random), ReLU(), Flatten(),
                                      Linear(8 * 8 * 8, 32, random), ReLU(),
                                      Linear(32, outputs, random));
}

void play_from_pixels(Lesson& lesson) {
  const Bricks game;
  const Settings settings = default_settings("Bricks", Algorithm::ppo).with("steps=2e5");
  const auto run = [&](Random r) { return learning_curve(game, settings, r, {sighted, sighted}); };
  const Result played = over_seeds("bricks broken", 4, run, 100);
  const Policy untrained = make_policy(game.spec(), settings);
  const double by_chance = evaluate(game, untrained, 1000, Random(0), Acting::sample).mean;
  fmt::print("moving at random breaks {:.2f}\n", by_chance);
  lesson.claim(played.score > 4 * by_chance, "the policy learns from pixels alone");
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  find_edges(lesson);
  Random random(lesson_seed());
  for (const auto make : {dense, convolutional}) {
    Sequential network = make(random);
    fmt::print("{} weights\n", parameters_to_vector(network.parameters()).size());
  }
  fmt::print("\n");

  const Result mlp = measure("dense", dense), cnn = measure("convolutional", convolutional);
  lesson.claim(cnn.score > 0.95 && mlp.score < 0.8, "only the convolution generalizes\n");
  lesson.save("shapes.svg", LineChart{"Naming shapes, from 60 examples",
                                      "steps",
                                      "accuracy on new pictures",
                                      {mlp.curve, cnn.curve}}
                                .to_svg());
  play_from_pixels(lesson);
  return lesson.status();
}
