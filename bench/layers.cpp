// One training step (forward, cross-entropy, backward, Adam) of a network with structure, as in
// peers/layer_step.py. Prints its milliseconds and the tape's megabytes as JSON.
//
//   layer_step gpt|cnn|lstm composed|layers|shards NAME=VALUE ...
//
// `shards` is our layers through the shard helper. Every size of the model must be given.

#include <chrono>
#include <map>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "bench/layers_composed.hpp"
#include "nn/gpt.hpp"
#include "nn/shards.hpp"

namespace tapewalk {
namespace {

using Sizes = std::map<std::string, int>;

struct Workload {
  Sequential network;
  Tensor inputs, labels;
};

Tensor whole_numbers(const Shape& shape, int end, Random& random) {
  Tensor numbers = Tensor::zeros(shape);
  for (Real& number : numbers) number = random.below(end);
  return numbers;
}

Workload images(const Sizes& sizes, bool is_composed, Random& random) {
  const int kernel = sizes.at("kernel");
  int side = sizes.at("side");
  int channels = 1;
  Workload job{Sequential(), Tensor::normal({sizes.at("batch"), 1, side, side}, random),
               whole_numbers({sizes.at("batch")}, 10, random)};
  for (const int next : {sizes.at("first"), sizes.at("second")}) {
    job.network.add(is_composed
                        ? Sequential(composed::Convolution(channels, next, kernel, random), ReLU(),
                                     composed::Pool())
                        : Sequential(Conv2d(channels, next, kernel, random), ReLU(), MaxPool2d(2)));
    channels = next;
    side = (side - kernel + 1) / 2;
  }
  job.network.add(Flatten());
  job.network.add(Linear(channels * side * side, 10, random));
  return job;
}

Workload sequences(bool is_gpt, const Sizes& sizes, bool is_composed, Random& random) {
  const int tokens = sizes.at("tokens"), width = sizes.at("width"), length = sizes.at("length");
  const Shape shape{sizes.at("batch"), length};
  Workload job{Sequential(), whole_numbers(shape, tokens, random),
               whole_numbers(shape, tokens, random)};
  if (is_gpt && !is_composed) {
    job.network.add(GPT({tokens, length, width, sizes.at("heads"), sizes.at("blocks")}, random));
    return job;
  }
  job.network.add(Embedding(tokens, width, random));
  if (is_gpt) {
    job.network.add(composed::Places(length, width, random));
    for (int i = 0; i < sizes.at("blocks"); ++i) {
      job.network.add(composed::Block(width, sizes.at("heads"), random));
    }
    job.network.add(LayerNorm(width));
  } else if (is_composed) {
    job.network.add(composed::Lstm(width, random));
  } else {
    job.network.add(LSTM(width, width, random));
  }
  job.network.add(Linear(width, tokens, random));
  return job;
}

// The median of 21 steps after 4, as the peers take it.
void time_steps(Workload job, bool in_shards, int steps) {
  const int batch = job.inputs.shape()[0];
  Adam adam(job.network.parameters());
  Shards shards(job.network.parameters(), in_shards ? (batch + 1) / 2 : batch);
  Tape tape;
  std::vector<double> times;
  for (int step = 0; step < steps; ++step) {
    const auto started = std::chrono::steady_clock::now();
    tape.reset();
    adam.step(tape.backward(shards.mean(tape, {0, batch}, [&](const Shard& shard) {
      return cross_entropy(job.network(shard.of(job.inputs)), shard.of(job.labels));
    })));
    const std::chrono::duration<double, std::milli> took =
        std::chrono::steady_clock::now() - started;
    if (step >= 4) times.push_back(took.count());
  }
  std::ranges::sort(times);
  fmt::print("{{\"ms\": {}, \"megabytes\": {}}}\n", times[times.size() / 2],
             tape.bytes_held() / 1e6);
}

}  // namespace
}  // namespace tapewalk

int main(int argc, char** argv) {
  using namespace tapewalk;
  require(argc > 3, "usage: layer_step gpt|cnn|lstm composed|layers|shards NAME=VALUE ...");
  const int model = index_of_name(argv[1], {"gpt", "cnn", "lstm"});
  const int form = index_of_name(argv[2], {"composed", "layers", "shards"});
  Sizes sizes{{"steps", 25}};
  for (int i = 3; i < argc; ++i) {
    const std::vector<std::string> parts = split(argv[i], '=');
    sizes[parts.front()] = static_cast<int>(parse_whole_number(parts.back(), 1, 1'000'000));
  }
  Random random(0);
  time_steps(model == 1 ? images(sizes, form == 0, random)
                        : sequences(model == 0, sizes, form == 0, random),
             form == 2, std::max(5, sizes.at("steps")));
}
