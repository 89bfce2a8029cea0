#pragma once

#include <string>
#include <vector>

#include "autograd/ops/ops.hpp"

namespace tapewalk {

class Module;

// What a module tells about itself in visit().
class Visitor {
 public:
  virtual ~Visitor() = default;
  virtual void parameter(const std::string& name, Parameter& parameter) = 0;  // Learned and saved.
  virtual void buffer(const std::string& name, Tensor& buffer) = 0;           // Only saved.
  virtual void child(const std::string& name, Module& child) = 0;
};

// A layer, or a network of them. To write one, give it forward(), and visit() if it has state.
// Listing, printing, saving and loading all follow from visit().
class Module {
 public:
  virtual ~Module() = default;

  // Const, because several threads may run one module at once in evaluation mode.
  virtual Var forward(Var x) const = 0;
  virtual void visit(Visitor& /*visitor*/) {}

  Var operator()(Var x) const { return forward(x); }

  // Dropout and BatchNorm1d behave differently in training, which is the mode a module starts in.
  void train(bool training = true);
  void eval() { train(false); }
  bool is_training() const { return training_; }

  // Each once, even if it is used twice, under PyTorch's names: "0.weight", "0.bias", "2.weight".
  std::vector<NamedParameter> parameters();

  // All that is saved: every parameter and buffer, under every name that it has.
  struct Entry {
    std::string name;
    Parameter* parameter;  // One of these
    Tensor* buffer;        // two is null.
    const Tensor& value() const { return parameter != nullptr ? parameter->value() : *buffer; }
    Tensor& edit() const { return parameter != nullptr ? parameter->edit() : *buffer; }
  };
  std::vector<Entry> state();

  // The tree of modules, with the shapes of their state.
  std::string to_string() const;

 private:
  bool training_ = true;
};

}  // namespace tapewalk

template <class Layer>
struct fmt::formatter<Layer, char, std::enable_if_t<std::is_base_of_v<tapewalk::Module, Layer>>>
    : tapewalk::PrintsAsString {};
