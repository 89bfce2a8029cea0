#pragma once

#include <cstdint>
#include <vector>

#include "autograd/backward.hpp"

namespace tapewalk {

// The length of all the parameters' gradients, taken as one vector.
double gradient_norm(const Gradients& gradients, const std::vector<NamedParameter>& parameters);

// What every optimizer does around its own formula, update(). The parameters must outlive it.
class Optimizer {
 public:
  Optimizer(const std::vector<NamedParameter>& parameters, double initial_rate);
  virtual ~Optimizer() = default;

  // Moves the parameters against their gradients, which it first scales down to a norm of at most
  // `max_norm`, and returns the norm before that. A parameter that the loss does not use is left
  // alone. If any gradient is not finite, it throws and changes nothing.
  double step(const Gradients& gradients, double max_norm = infinity);

  // For a batch taken in parts: keeps these gradients, to be added to those of the next step.
  void accumulate(const Gradients& gradients);

  double learning_rate;  // Set it between steps to follow a schedule.

  // A parameter, and what the optimizer remembers about it.
  struct Slot {
    std::string name;
    Parameter* parameter;
    Tensor first_moment, second_moment;
    std::int64_t steps = 0;

    std::span<const Real> gradient{};  // The one for the coming step, if it has one.
    Tensor accumulated{};
  };
  std::vector<Slot>& slots() { return slots_; }

 protected:
  // Moves one parameter, whose gradient is scale * slot.gradient. slot.steps counts this step.
  virtual void update(Slot& slot, double scale) = 0;

  static void require_fraction(const char* name, double value);
  static void require_not_negative(const char* name, double value);

 private:
  static void take_gradient(Slot& slot, const Gradients& gradients);
  void forget_gradients();

  std::vector<Slot> slots_;
};

}  // namespace tapewalk
