#include "nn/memory.hpp"

#include "autograd/override.hpp"

namespace tapewalk {
namespace {

// The state that the cells of a running network share out, in the order in which they are called.
struct Memory {
  Var state;
  BatchSizes sizes{};       // Empty for a single step.
  int taken = 0;            // Columns of the state.
  std::vector<Var> next{};  // After a single step, each cell's state.

  static inline thread_local Memory* in_use = nullptr;

  Var run(const std::function<Var()>& pass) {
    const Override<Memory*> use(in_use, this);
    const Var outputs = pass();
    require(taken == state.shape()[1],
            "the state has {} numbers, but the cells that ran have {}. Each Cell that visit() "
            "names must run once in forward()",
            state.shape()[1], taken);
    return outputs;
  }
};

Var checked_step(const Cell& cell, Var x, Var& state) {
  const Shape before = state.shape();
  const Var outputs = cell.step(x, state);
  require(state.shape() == before, "step() turned the state {} into {}, but must keep its shape",
          before, state.shape());
  return outputs;
}

}  // namespace

Cell::Cell(int numbers) : state_size(numbers) {
  require(numbers >= 1, "a Cell's state needs at least one number, not {}", numbers);
}

// A sequence that has ended drops out, and it is always among the last rows.
Var Cell::unroll(Var x, Var state, BatchSizes sizes) const {
  std::vector<Var> outputs;
  for (int first = 0; const int rows : sizes) {
    if (rows < state.shape()[0]) state = slice(state, 0, 0, rows);
    outputs.push_back(checked_step(*this, slice(x, 0, first, first + rows), state));
    first += rows;
  }
  return concat(outputs);
}

Var Cell::forward(Var x) const {
  Memory* const memory = Memory::in_use;
  require(memory != nullptr,
          "it needs its state. Run the network inside with_state(), or let a Collector play it");
  const int first = std::exchange(memory->taken, memory->taken + state_size);
  const int all = memory->state.shape()[1];
  require(memory->taken <= all,
          "the state's {} numbers are used up. Name each Cell in visit(), and run it once", all);
  Var state = state_size == all ? memory->state : slice(memory->state, 1, first, memory->taken);
  if (!memory->sizes.empty()) return unroll(x, state, memory->sizes);
  const Var outputs = checked_step(*this, x, state);
  memory->next.push_back(state);
  return outputs;
}

int state_size(const Module& network) {
  int size = 0;
  for (const NamedModule& each : const_cast<Module&>(network).modules()) {  // It is only read.
    if (const auto* cell = dynamic_cast<const Cell*>(each.module)) size += cell->state_size;
  }
  return size;
}

Var with_state(Var& state, const std::function<Var()>& pass) {
  Memory memory{state};
  const Var outputs = memory.run(pass);
  if (!memory.next.empty()) {
    state = memory.next.size() == 1 ? memory.next[0] : concat(memory.next, 1);
  }
  return outputs;
}

Var along_sequences(Var first_states, BatchSizes sizes, const std::function<Var()>& pass) {
  return Memory{first_states, sizes}.run(pass);
}

Var TwoSteps::forward(Var x) const {
  Var state = broadcast_to(x.tape().constant(0), {x.shape()[0], state_size(network_)});
  const auto pass = [&] { return network_.forward(x); };
  with_state(state, pass);
  return with_state(state, pass);
}

}  // namespace tapewalk
