#pragma once

#include "envs/environment.hpp"
#include "envs/stateful.hpp"

namespace tapewalk {

// Another environment, unchanged until something is overridden. Its state starts with the other's.
class Wrapper : public Environment {
 public:
  Wrapper(const Environment& inner, EnvironmentSpec spec)
      : Environment(std::move(spec)), inner_(inner) {}

  void reset(State state, Random& random) const override { inner_.reset(inner(state), random); }
  Outcome step(State state, Action action, Random& random) const override {
    return inner_.step(inner(state), action, random);
  }
  void observe(std::span<const double> state, std::span<Real> observation) const override {
    inner_.observe(inner(state), observation);
  }
  void mask(std::span<const double> state, std::span<bool> legal) const override {
    inner_.mask(inner(state), legal);
  }
  void measure(std::span<const double> state, std::span<double> metrics) const override {
    inner_.measure(inner(state), metrics);
  }
  bool is_stateful() const override { return inner_.is_stateful(); }
  RunningCopies make_copies(int count, Watched watched) const override {
    return inner_.make_copies(count, watched);
  }
  const Environment& unwrapped() const override { return inner_.unwrapped(); }

 protected:
  // The other's part of a state.
  template <class Number>
  std::span<Number> inner(std::span<Number> state) const {
    return state.first(inner_.spec().state_size);
  }

  const Environment& inner_;
};

}  // namespace tapewalk
