#include "nn/recurrent.hpp"

#include "autograd/row_flow.hpp"
#include "nn/init.hpp"
#include "nn/ops/recurrence.hpp"

namespace tapewalk {
namespace {

// sigmoid(x), in a form that needs no exp.
constexpr auto gate = [](auto x) TAPEWALK_FLATTEN { return 0.5 + 0.5 * tanh(0.5 * x); };

// The input gate i lets the candidate g into the memory, the forget gate f keeps the old memory,
// and the output gate o lets the new one be seen.
constexpr auto lstm_step = [](auto i, auto f, auto g, auto o, auto memory) TAPEWALK_FLATTEN {
  const auto next = gate(f) * memory + gate(i) * tanh(g);
  return std::array{gate(o) * tanh(next), next};
};
constexpr FormulaOf lstm_formula("lstm", lstm_step, std::make_index_sequence<5>());

// The reset gate r decides how much the old state shapes the fresh one, and the update gate z how
// much of the old state stays. Each comes in two parts, from x and from the state.
constexpr auto gru_step = [](auto r, auto z, auto n, auto hr, auto hz, auto hn, auto hidden)
                              TAPEWALK_FLATTEN {
                                const auto fresh = tanh(n + gate(r + hr) * hn);
                                return fresh + gate(z + hz) * (hidden - fresh);
                              };
constexpr FormulaOf gru_formula("gru", gru_step, std::make_index_sequence<7>());

}  // namespace

Recurrent::Recurrent(const Formula& cell, int gates, int inputs, int hidden, Random& random)
    : weight_ih(default_uniform({gates * hidden, inputs}, hidden, random)),
      weight_hh(default_uniform({gates * hidden, hidden}, hidden, random)),
      bias_ih(default_uniform({gates * hidden}, hidden, random)),
      bias_hh(default_uniform({gates * hidden}, hidden, random)),
      cell_(&cell) {}

Var Recurrent::forward(Var x) const {
  const Var zeros = broadcast_to(x.tape().constant(0), {x.shape()[0], weight_hh.shape()[1]});
  std::array state{zeros, zeros};
  return row_by_row(run(x, std::span(state).first(cell_->results)), x);
}

// With time as the first axis, each step's rows lie together.
Var Recurrent::run(Var x, std::span<Var> state) const {
  const Shape& shape = x.shape();
  require(shape.rank() == 3 && shape[1] > 0 && shape[2] == weight_ih.shape()[1],
          "it takes [batch,time,{}] with at least one step, not {}. For a step in each row, as in "
          "a policy, use a Cell such as LSTMCell",
          weight_ih.shape()[1], shape);
  const int batch = shape[0], time = shape[1];
  const std::span<int> sizes = x.tape().scratch<int>(time);
  std::ranges::fill(sizes, batch);
  const Var hiddens = packed(reshape(transpose(x, 0, 1), {time * batch, shape[2]}), sizes, state);
  return transpose(reshape(hiddens, {time, batch, hiddens.shape()[1]}), 0, 1);
}

Var Recurrent::packed(Var x, std::span<const int> batch_sizes, std::span<Var> state) const {
  Tape& tape = x.tape();
  return recurrence(*cell_, x, batch_sizes, state,
                    {tape.parameter(weight_ih), tape.parameter(weight_hh), tape.parameter(bias_ih),
                     tape.parameter(bias_hh)});
}

void Recurrent::visit(Visitor& visitor) {
  visitor.parameter("weight_ih_l0", weight_ih);
  visitor.parameter("weight_hh_l0", weight_hh);
  visitor.parameter("bias_ih_l0", bias_ih);
  visitor.parameter("bias_hh_l0", bias_hh);
}

LSTM::LSTM(int inputs, int hidden, Random& random)
    : Recurrent(lstm_formula, 4, inputs, hidden, random) {
  declare_repeatable();
}

Var LSTM::resume(Var x, Var& hidden, Var& memory) const {
  std::array state{hidden, memory};
  const Var outputs = run(x, state);
  hidden = state[0];
  memory = state[1];
  return outputs;
}

std::array<Var, 2> LSTM::cell(Var gates, Var memory) {
  return formula("lstm", lstm_step, Chunks<4>{gates}, memory);
}

GRU::GRU(int inputs, int hidden, Random& random)
    : Recurrent(gru_formula, 3, inputs, hidden, random) {
  declare_repeatable();
}

Var GRU::resume(Var x, Var& hidden) const { return run(x, {&hidden, 1}); }

}  // namespace tapewalk
