#include "nn/sequential.hpp"

#include "nn/activations.hpp"
#include "nn/linear.hpp"

namespace tapewalk {

void Sequential::add(std::shared_ptr<Module> layer) {
  require(layer != nullptr, "Sequential: the layer to add is null");
  layers_.push_back(std::move(layer));
}

Var Sequential::forward(Var x) const {
  for (int i = apply_fused(0, x); i < size(); i = apply_fused(i + 1, x)) x = (*layers_[i])(x);
  return x;
}

void Sequential::visit(Visitor& visitor) {
  for (int i = 0; i < size(); ++i) visitor.child(std::to_string(i), *layers_[i]);
}

Var ResidualLayers::forward(Var x) const {
  const Var change = Sequential::forward(x);
  require(change.shape() == x.shape(), "its layers turn {} into {}, but must keep the shape",
          x.shape(), change.shape());
  return x + change;
}

Sequential mlp(const std::vector<int>& sizes, Activation activation, Random& random) {
  require(sizes.size() >= 2, "mlp needs at least an input size and an output size");
  Sequential network;
  for (std::size_t i = 1; i < sizes.size(); ++i) {
    if (i > 1 && activation == Activation::tanh) network.add(Tanh());
    if (i > 1 && activation == Activation::relu) network.add(ReLU());
    network.add(Linear(sizes[i - 1], sizes[i], random));
  }
  return network;
}

}  // namespace tapewalk
