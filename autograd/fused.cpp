#include "autograd/fused.hpp"

#include <algorithm>

#include "autograd/backward.hpp"
#include "autograd/speed/in_place.hpp"

namespace tapewalk {

static Tape& tape_of(const char* op, std::span<const Var> inputs) {
  require(!inputs.empty(), "{}: an op needs an input, through which it finds the tape", op);
  return inputs[0].tape();
}

FusedOp::FusedOp(const char* op, std::span<const Var> given)
    : name(op), tape(tape_of(op, given)), inputs(tape.arena.keep_all(given)) {}

Var FusedOp::add_result(const Shape& shape, const Real* values) {
  if (results_++ == 0) first_result_ = tape.size();
  const auto adds_gradients = [this](const Backward& back) { return rule(back), no_gradient; };
  return tape.append({name, &shape, values, inputs, tape.keep_rule(adds_gradients)});
}

// The results are neighbours on the tape, so when the sweep reaches one, all their gradients are
// complete. The first question that it asks is answered for all inputs, and later ones are ignored.
void FusedOp::rule(const Backward& back) {
  Gradients& so_far = *back.so_far;
  for (int r = back.result.id() - first_result_ + 1; r < results_; ++r) {
    if (so_far.find(result(r))) return;
  }
  if (std::ranges::any_of(inputs.first(back.input), [&](Var x) { return so_far.wants(x); })) return;

  const std::span<Var> used = tape.scratch<Var>(results_ + inputs.size());
  for (int r = 0; r < results_; ++r) {
    const std::optional<Var> gradient = so_far.find(result(r));
    used[r] = gradient ? *gradient : broadcast_to(tape.constant(0), result(r).shape());
  }
  std::ranges::copy(inputs, used.begin() + results_);
  const std::span<Real*> dx = tape.scratch<Real*>(inputs.size());
  for (int i = 0; i < std::ssize(inputs); ++i) {
    dx[i] = so_far.wants(inputs[i]) ? tape.scratch(inputs[i].size()).data() : nullptr;
  }
  backward(used.first(results_), dx);
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (dx[i] == nullptr) continue;
    const auto again = [this, i](const Backward& next) { return differentiate_gradient(next, i); };
    const Var part =
        tape.append({"fused_gradient", &inputs[i].shape(), dx[i], used, tape.keep_rule(again)});
    const std::optional<Var> total = so_far.find(inputs[i]);
    so_far.set(inputs[i], total ? *total + part : part);
  }
}

// The rule of a fused op's gradient: take that gradient again, of the composed form this time, and
// differentiate it. Each input goes in through a new node, where both backward passes stop.
Var FusedOp::differentiate_gradient(const Backward& back, int input) const {
  const auto pass_on = [](const Backward& each) { return each.gradient; };
  std::vector<Var> used;
  for (const Var each : tape.node(back.result).inputs) {
    used.push_back(record_view("identity", each.shape(), {each}, pass_on));
  }
  const std::vector<Var> x(used.begin() + results_, used.end()), y = composed(x);
  Var total = sum(y[0] * used[0]);
  for (int r = 1; r < results_; ++r) total += sum(y[r] * used[r]);
  const Var gradient = tape.backward(total, {x[input]})[x[input]];
  return tape.backward(sum(gradient * back.gradient), {used[back.input]})[used[back.input]];
}

}  // namespace tapewalk
