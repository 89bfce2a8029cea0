// A convolutional network learns to tell ten kinds of clothing apart, in Fashion-MNIST.

#include <numeric>

#include "apps/demos/demo.hpp"
#include "apps/demos/fashion_mnist.hpp"
#include "nn/nn.hpp"

namespace tapewalk {
namespace {

struct CnnFlags {
  std::string data = "/usr/share/datasets/fashion-mnist";
  std::string out = "runs/demos/cnn.safetensors";
  int epochs = 4;
  std::uint64_t seed = 0;
};

// Each pooling halves the side, from 28 to 14 to 7.
Sequential make_network(Random& random) {
  return Sequential(Conv2d(1, 16, 3, random, {.padding = 1}), MaxPool2d(2), ReLU(),
                    Conv2d(16, 32, 3, random, {.padding = 1}), MaxPool2d(2), ReLU(), Flatten(),
                    Linear(32 * 7 * 7, 64, random), ReLU(), Linear(64, 10, random));
}

double accuracy(const Module& network, const LabelledImages& set, Shards& shards) {
  Tensor is_right = Tensor::zeros(set.labels.shape());
  shards.compute({0, is_right.size()}, is_right, [&](const Shard& shard) {
    return equal(argmax(network(shard.of(set.images)), 1), shard.of(set.labels));
  });
  return std::accumulate(is_right.begin(), is_right.end(), 0.0) / is_right.size();
}

void train(const CnnFlags& flags) {
  const LabelledImages training = read_fashion_mnist(flags.data, "train");
  const LabelledImages test = read_fashion_mnist(flags.data, "t10k");
  prepare_to_save(flags.out);
  Random random(flags.seed);
  Sequential network = make_network(random);
  fmt::print("{}\n\n", network);

  const int count = training.labels.size();
  Adam adam(network.parameters());
  Shards shards(network.parameters(), 32);
  Minibatches minibatches;
  Tape tape;
  const Stopwatch clock;
  for (int epoch = 0; epoch < flags.epochs; ++epoch) {
    for (const Rows rows : minibatches(count, 64, random)) {
      tape.reset();
      const Var loss = shards.mean(tape, rows, [&](const Shard& shard) {
        return cross_entropy(network(shard.of(training.images)), shard.of(training.labels));
      });
      const double progress = epoch + static_cast<double>(rows.first) / count;
      adam.learning_rate = 4e-3 * linear_decay(progress, flags.epochs);
      adam.step(tape.backward(loss));
      if (rows.first % (200 * 64) == 0) {
        fmt::print(stderr, "  {:3.0f}%  loss {:.3f}\n", 100 * progress / flags.epochs, loss);
      }
    }
    const double score = accuracy(network, test, shards);
    fmt::print("epoch {}: test accuracy {:.2f}% after {:.1f} s\n", epoch + 1, 100 * score,
               clock.seconds());
    std::fflush(stdout);
    save(network, flags.out);
  }
  fmt::print("The weights are in {}\n", flags.out);
}

}  // namespace
}  // namespace tapewalk

int main(int argc, char** argv) {
  tapewalk::CnnFlags flags;
  CLI::App app("Trains a convolutional network on Fashion-MNIST");
  app.option_defaults()->always_capture_default();
  app.add_option("--data", flags.data, "The folder with the data set's four .gz files");
  app.add_option("--out", flags.out, "The file for the weights, which is saved after each epoch");
  app.add_option("--epochs", flags.epochs, "Passes over the training set")
      ->check(CLI::Range(1, 10'000));
  app.add_option("--seed", flags.seed, "Decides the first weights and the order of the images");
  return tapewalk::run_demo(app, argc, argv, [&] { tapewalk::train(flags); });
}
