#include "autograd/fused.hpp"

#include <memory>

#include "autograd/backward.hpp"

namespace tapewalk {

std::span<const Var> gradient_and_inputs(const Backward& back) {
  Tape& tape = back.result.tape();
  const std::span<const int> inputs = tape.node(back.result).inputs;
  const std::span<Var> used = tape.scratch<Var>(1 + inputs.size());
  std::construct_at(used.data(), back.gradient);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::construct_at(&used[1 + i], tape.var(inputs[i]));
  }
  return used;
}

// The rule of a fused op's gradient: take that gradient again, of the composed form this time, and
// differentiate it. Each input goes in through a new node, where both backward passes stop.
Var differentiate_gradient(const Backward& back, int input, const VarFunction& composed) {
  Tape& tape = back.result.tape();
  const auto pass_on = [](const Backward& each) { return each.gradient; };
  std::vector<Var> used;
  for (const int id : tape.node(back.result).inputs) {
    used.push_back(tape.record_view("identity", tape.var(id).shape(), tape.var(id), 0, pass_on));
  }
  const std::vector<Var> x(used.begin() + 1, used.end());
  const Var gradient = tape.backward(sum(composed(x) * used[0]), {x[input]})[x[input]];
  return tape.backward(sum(gradient * back.gradient), {used[back.input]})[used[back.input]];
}

}  // namespace tapewalk
