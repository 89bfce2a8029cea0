#pragma once

#include <concepts>
#include <memory>

#include "nn/module.hpp"

namespace tapewalk {

// Layers applied one after another:  Sequential net(Linear(4, 32, random), Tanh(), ...);
class Sequential : public Module {
 public:
  template <std::derived_from<Module>... Layers>
  explicit Sequential(Layers... layers) {
    (add(std::move(layers)), ...);
    declare_repeatable();
  }
  Sequential(Sequential&&) = default;  // Not copied: the copy would share its weights.
  Sequential& operator=(Sequential&&) = default;

  // Takes the layer over and returns it. To use one layer twice, add a shared_ptr to it twice.
  template <std::derived_from<Module> Layer>
  Layer& add(Layer layer) {
    auto owned = std::make_shared<Layer>(std::move(layer));
    add(owned);
    return *owned;
  }
  void add(std::shared_ptr<Module> layer);

  int size() const { return static_cast<int>(layers_.size()); }
  Module& operator[](int i) { return *layers_.at(i); }

  Var forward(Var x) const override;
  void visit(Visitor& visitor) override;

 private:
  // Only a faster way through any Linear, Tanh and ReLU from layer `next` on. Returns where it
  // stops.
  int apply_fused(int next, Var& x) const;

  std::vector<std::shared_ptr<Module>> layers_;
};

// What a Residual does, whatever its depth.
class ResidualLayers : public Sequential {
 public:
  Var forward(Var x) const override;
};

// x + layers(x). As a member, write Residual<>. C++ reads T(T(...)) as one T, so the depth is there
// to make a Residual around a Residual another type.
template <int Depth = 0>
class Residual : public ResidualLayers {
 public:
  template <std::derived_from<Module>... Layers>
  explicit Residual(Layers... layers) {
    (add(std::move(layers)), ...);
    declare_repeatable();
  }
};

template <int Depth>
explicit Residual(Residual<Depth>) -> Residual<Depth + 1>;

enum class Activation { tanh, relu };

// mlp({4, 32, 2}, Activation::tanh, random) is Linear(4, 32), Tanh, Linear(32, 2).
Sequential mlp(const std::vector<int>& sizes, Activation activation, Random& random);

}  // namespace tapewalk
