#include "rl/training/networks.hpp"

#include "nn/activations.hpp"
#include "nn/conv2d.hpp"
#include "nn/init.hpp"
#include "nn/linear.hpp"
#include "nn/lstm_cell.hpp"
#include "rl/training/settings.hpp"

namespace tapewalk {
namespace {

// Adds filters and a ReLU, with the least padding that leaves no pixel unseen.
void add_filters(Sequential& network, Shape& image, int filters, int kernel, int stride,
                 Random& random) {
  int padding = 0;
  const auto spare = [&](int axis) { return image[axis] + 2 * padding - kernel; };
  const auto misses = [&](int axis) { return spare(axis) < 0 || spare(axis) % stride > padding; };
  while (misses(1) || misses(2)) ++padding;
  network.add(Conv2d(image[0], filters, kernel, random, {stride, padding}));
  network.add(ReLU());
  image = {filters, spare(1) / stride + 1, spare(2) / stride + 1};
}

// For a large image, the layers of Mnih and others (2015), and for a small one that of Young and
// Tian (2019). More of them halve it until at most 100 places are left. Returns how many features.
int add_convolutions(Sequential& network, Shape image, Random& random) {
  if (std::min(image[1], image[2]) >= 36) {
    add_filters(network, image, 32, 8, 4, random);
    add_filters(network, image, 64, 4, 2, random);
    add_filters(network, image, 64, 3, 1, random);
  } else {
    add_filters(network, image, 16, 3, 1, random);
  }
  while (image[1] * image[2] > 100) {
    add_filters(network, image, std::min(2 * image[0], 64), 3, 2, random);
  }
  network.add(Flatten());
  return image.size();
}

template <class Layer>
void make_orthogonal(Module& module, double gain, Random& random) {
  if (auto* layer = dynamic_cast<Layer*>(&module)) {
    layer->weight.edit() = orthogonal(layer->weight.shape(), random, gain);
    layer->bias.edit() = Tensor::zeros(layer->bias.shape());
  }
}

}  // namespace

std::shared_ptr<Module> standard_network(const Settings& settings, const Inputs& inputs,
                                         int outputs, double last_gain, Random& random) {
  auto network = std::make_shared<Sequential>();
  int width =
      inputs.shape.rank() == 3 ? add_convolutions(*network, inputs.shape, random) : inputs.size;
  for (bool remembers = settings.network == Network::lstm; const int next : settings.hidden) {
    if (std::exchange(remembers, false)) {
      network->add(LSTMCell(width, next, random)).spread_lifetimes(100, random);
    } else {
      network->add(Linear(width, next, random));
      if (settings.activation == Activation::tanh) network->add(Tanh());
      if (settings.activation == Activation::relu) network->add(ReLU());
    }
    width = next;
  }
  network->add(Linear(width, outputs, random));

  for (int i = 0; i < network->size() && settings.init == Init::orthogonal; ++i) {
    const double gain = i + 1 == network->size() ? last_gain : std::numbers::sqrt2;
    make_orthogonal<Linear>((*network)[i], gain, random);
    make_orthogonal<Conv2d>((*network)[i], gain, random);
  }
  return network;
}

}  // namespace tapewalk
