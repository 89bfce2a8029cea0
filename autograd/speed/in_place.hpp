#pragma once

// Ops whose result needs no memory of its own. Both kinds are Tape::record with another first step.

#include "autograd/tape.hpp"

namespace tapewalk {

// Records an op whose result is its first input's numbers.
template <class Lambda>
Var record_view(const char* op, const Shape& shape, std::initializer_list<Var> inputs,
                Lambda rule) {
  Tape& tape = inputs.begin()->tape();
  const Node& x = tape.node(*inputs.begin());
  return tape.append(
      {op, &shape, x.values, inputs, tape.keep_rule(std::move(rule)), false, x.source, x.view});
}

// For the rule of an op that read only a part of its input, such as slice. This is the sum of all
// that the input has been given so far. The rule adds its part with record_in_place and returns the
// new sum, so that its cost is that of the part.
Var running_total(const Backward& back);

// Makes a running total's node unreadable, and returns the version that its memory then has.
Version::Stamp take_over(Var total);

// Records an op that adds to its first input, which running_total gave.
template <class Forward, class Lambda>
Var record_in_place(const char* op, std::initializer_list<Var> inputs, const Forward& forward,
                    Lambda rule) {
  const Var total = *inputs.begin();
  Tape& tape = total.tape();
  const std::span<Real> values(const_cast<Real*>(total.values().data()), total.size());
  const Version::Stamp version = take_over(total);
  forward(values);
  return tape.append(
      {op, &total.shape(), values.data(), inputs, tape.keep_rule(std::move(rule)), false, version});
}

}  // namespace tapewalk
