#include "nn/lstm_cell.hpp"

#include <cmath>

namespace tapewalk {

LSTMCell::LSTMCell(int inputs, int hidden, Random& random)
    : Cell(2 * hidden), lstm(inputs, hidden, random) {
  declare_repeatable();
}

Var LSTMCell::step(Var x, Var& state) const {
  Tape& tape = x.tape();
  const int width = state_size / 2;
  const Var fed = linear(x, tape.parameter(lstm.weight_ih), tape.parameter(lstm.bias_ih));
  const Var recurrent = linear(slice(state, 1, 0, width), tape.parameter(lstm.weight_hh),
                               tape.parameter(lstm.bias_hh));
  const auto [hidden, memory] = LSTM::cell(fed + recurrent, slice(state, 1, width, 2 * width));
  state = concat({hidden, memory}, 1);
  return hidden;
}

Var LSTMCell::unroll(Var x, Var state, BatchSizes sizes) const {
  std::array parts{slice(state, 1, 0, state_size / 2), slice(state, 1, state_size / 2, state_size)};
  return lstm.packed(x, sizes, parts);
}

void LSTMCell::visit(Visitor& visitor) {
  visitor.parameter("weight_ih", lstm.weight_ih);
  visitor.parameter("weight_hh", lstm.weight_hh);
  visitor.parameter("bias_ih", lstm.bias_ih);
  visitor.parameter("bias_hh", lstm.bias_hh);
}

// A forget gate of sigmoid(log T) = T / (T + 1) keeps a number for about T steps. The input gate
// lets in as much as is forgotten.
void LSTMCell::spread_lifetimes(int longest, Random& random) {
  const int width = state_size / 2;
  Tensor& bias = lstm.bias_ih.edit();
  for (int i = 0; i < width; ++i) {
    const double log_lifetime = random.uniform(0, std::log(longest));
    bias[i] = -log_lifetime;
    bias[width + i] = log_lifetime;
  }
}

}  // namespace tapewalk
