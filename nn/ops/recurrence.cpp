#include "nn/ops/recurrence.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace tapewalk {
namespace {

using kernels::Matrix;

// The op's inputs, in order. The first state's one or two parts are the last.
enum Input { x_in, weight_ih_in, weight_hh_in, bias_ih_in, bias_hh_in, state_in };

// The steps are taken a few at a time. For those, the products that do not wait on the state are
// one large product each, whose operands are still in the cache.
class Recurrence final : public FusedOp {
 public:
  Recurrence(const Formula& cell, std::span<const Var> given, std::span<const int> batch_sizes)
      : FusedOp(cell.name, given),
        cell_(cell),
        sizes_(tape.arena.keep_all(batch_sizes)),
        starts_(tape.scratch<int>(sizes_.size() + 1)),
        time_(std::ssize(sizes_)),
        at_once_(std::max(1, 192 / std::max(1, sizes_[0]))),
        width_(inputs[state_in].shape()[1]),
        wide_(inputs[bias_ih_in].size()),
        all_((cell.inputs - 1) * width_) {
    starts_[0] = 0;
    std::partial_sum(sizes_.begin(), sizes_.end(), starts_.begin() + 1);
    gates_ = room(starts_[time_], all_);
    memos_ = room(starts_[time_], cell.memos() * width_);
    for (int s = 0; s < cell_.results; ++s) {
      states_[s] = room(sizes_[0] + starts_[time_], width_);
      std::ranges::copy(inputs[state_in + s].values(), states_[s].data);
    }
  }

  Var forward(std::span<Var> state) {
    const Matrix w_ih = spread(matrix(weight_ih_in).transposed());
    const Matrix w_hh = spread(matrix(weight_hh_in).transposed());
    const Rows biases = room(1, all_, 0);
    kernels::add_rows({inputs[bias_ih_in].values().data(), 0}, 1, wide_, biases);
    kernels::add_rows({inputs[bias_hh_in].values().data(), 0}, 1, wide_, recurrent(biases, 0));
    for (int t = 0; t < time_; ++t) {
      if (t % at_once_ == 0) {
        kernels::matmul(x_of(t, std::min(t + at_once_, time_)), w_ih, {biases.data, 0},
                        {gates_[starts_[t]], all_});
      }
      const Rows to = recurrent(gates_, starts_[t]);
      kernels::matmul(Matrix::of(before(0, t), sizes_[t], width_), w_hh,
                      all_ == wide_ ? to : Rows{biases.data + wide_, 0}, to);
      Operands operands = cell_inputs(t);
      for (int s = 0; s < cell_.results; ++s) operands.add(before(s, t + 1), width_);
      cell_.values(operands.each.data(), sizes_[t] * width_);
    }
    const Var hiddens = add_result({starts_[time_], width_}, before(0, 1));
    for (int s = 0; s < cell_.results; ++s) {
      state[s] = add_result({sizes_.back(), width_}, before(s, time_));
    }
    return hiddens;
  }

 private:
  using Rows = kernels::Rows<Real>;

  // The arrays [rows, width] that the cell reads and writes at one step.
  struct Operands {
    void add(const Real* first, int row_step, int chunks = 1) {
      for (int k = 0; k < chunks; ++k) {
        each[count++] = kernels::Strided(first + k * width, width).repeat(rows, row_step);
      }
    }

    int rows, width, count = 0;
    std::array<kernels::Strided, kernels::most_operands> each;
  };

  // Back through time. d_state has the gradient of the state that the next step started from.
  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    std::array<Rows, 2> d_state{};
    for (int s = 0; s < cell_.results; ++s) {
      d_state[s] = room(sizes_[0], width_, 0);
      std::ranges::copy(dy[1 + s].values(), d_state[s].data);
    }
    for (int i = weight_ih_in; i < state_in; ++i) {
      if (dx[i]) std::fill_n(dx[i], inputs[i].size(), 0);
    }
    const Matrix w_hh = spread(matrix(weight_hh_in));
    const int most_rows = starts_[std::min(at_once_, time_)];
    const Rows d_gates = room(most_rows, all_), hiddens = room(most_rows, width_);
    const Rows sums = room(1, all_);
    for (int end = time_; end > 0; end -= at_once_) {
      const int begin = std::max(0, end - at_once_), rows = starts_[end] - starts_[begin];
      for (int t = end - 1; t >= begin; --t) {
        const int row = starts_[t] - starts_[begin], count = sizes_[t];
        kernels::add_rows({dy[0].values().data() + starts_[t] * width_, width_}, count, width_,
                          d_state[0]);
        Operands operands = cell_inputs(t);
        for (int s = 0; s < cell_.results; ++s) operands.add(d_state[s].data, width_);
        operands.add(d_gates[row], all_, cell_.inputs - 1);
        operands.add(d_state[cell_.results - 1].data, width_);
        cell_.gradients(operands.each.data(), count * width_);
        kernels::matmul({recurrent(d_gates, row).data, count, wide_, all_, 1}, w_hh,
                        cell_.results == 1 ? d_state[0] : Rows{}, d_state[0]);
        std::copy_n(before(0, t), count * width_, hiddens[row]);
      }

      // As for linear: dL/dX = G W, dL/dW = G^T X, and dL/db is the sum of G's rows.
      const Matrix x = x_of(begin, end), d_fed{d_gates.data, rows, wide_, all_, 1};
      const Matrix d_recurrent{recurrent(d_gates, 0).data, rows, wide_, all_, 1};
      if (Real* to = dx[x_in]) {
        kernels::matmul(d_fed, matrix(weight_ih_in), nullptr, to + starts_[begin] * x.columns);
      }
      if (Real* to = dx[weight_ih_in]) kernels::add_matmul(d_fed.transposed(), x, {to, x.columns});
      if (Real* to = dx[weight_hh_in]) {
        kernels::add_matmul(d_recurrent.transposed(), Matrix::of(hiddens.data, rows, width_),
                            {to, width_});
      }
      kernels::sum({d_gates.data, d_gates[rows]}, {1, rows, all_}, {sums[0], sums[1]});
      if (Real* to = dx[bias_ih_in]) kernels::add_rows(sums, 1, wide_, {to, 0});
      if (Real* to = dx[bias_hh_in]) kernels::add_rows(recurrent(sums, 0), 1, wide_, {to, 0});
    }
    for (int s = 0; s < cell_.results; ++s) {
      if (Real* to = dx[state_in + s]) std::copy_n(d_state[s].data, sizes_[0] * width_, to);
    }
  }

  std::vector<Var> composed(const std::vector<Var>& in) const override {
    const Var all_fed = linear(in[x_in], in[weight_ih_in], in[bias_ih_in]);
    std::vector<Var> state(in.begin() + state_in, in.end()), hiddens;
    for (int t = 0; t < time_; ++t) {
      const Var fed = slice(all_fed, 0, starts_[t], starts_[t + 1]);
      const Var more = linear(slice(state[0], 0, 0, sizes_[t]), in[weight_hh_in], in[bias_hh_in]);
      std::vector<Var> x = split(all_ == wide_ ? fed + more : concat({fed, more}, 1), width_, 1);
      x.push_back(slice(state.back(), 0, 0, sizes_[t]));
      state = cell_.on_vars(x);
      hiddens.push_back(state[0]);
    }
    state.insert(state.begin(), concat(hiddens));
    return state;
  }

  Operands cell_inputs(int t) const {
    Operands operands{sizes_[t], width_, 0, {}};
    operands.add(gates_[starts_[t]], all_, cell_.inputs - 1);
    operands.add(before(cell_.results - 1, t), width_);
    operands.add(memos_[starts_[t]], width_);
    return operands;
  }

  // A copy for use at every step, with a gap after each row so that rows spread over the cache.
  Matrix spread(const Matrix& m) const {
    const Rows copy = room(m.rows, m.columns / 32 * 32 + 48);
    if (m.column_step == 1) {
      kernels::copy_rows({m.data, m.row_step}, m.rows, m.columns, copy);
    } else {
      kernels::transpose({m.data, m.column_step}, m.columns, m.rows, copy);
    }
    return {copy.data, m.rows, m.columns, static_cast<int>(copy.step), 1};
  }

  Rows room(int rows, int columns, std::optional<Real> fill = {}) const {
    const std::span<Real> numbers = tape.scratch(Shape(rows, columns).size());
    if (fill) std::ranges::fill(numbers, *fill);
    return {numbers.data(), columns};
  }
  Real* before(int s, int t) const { return states_[s][t == 0 ? 0 : sizes_[0] + starts_[t - 1]]; }
  Rows recurrent(Rows gates, int row) const { return {gates[row] + all_ - wide_, all_}; }
  Matrix matrix(Input i) const {
    return Matrix::of(inputs[i].values().data(), inputs[i].shape()[0], inputs[i].shape()[1]);
  }
  Matrix x_of(int begin, int end) const {
    const Matrix x = matrix(x_in);
    return x.part(starts_[begin], 0, starts_[end] - starts_[begin], x.columns);
  }

  const Formula& cell_;
  std::span<const int> sizes_;
  std::span<int> starts_;  // The first row of each step.
  int time_, at_once_, width_, wide_;
  int all_;  // The length of a row of gates: wide_, or twice that if fed and recurrent are apart.
  Rows gates_{}, memos_{};
  std::array<Rows, 2> states_{};  // The first state, and then the one after each row.
};

}  // namespace

Var recurrence(const Formula& cell, Var x, std::span<const int> batch_sizes, std::span<Var> state,
               const RecurrentWeights& weights) {
  const auto [w_ih, w_hh, b_ih, b_hh] = weights;
  require(!batch_sizes.empty() && std::ranges::is_sorted(batch_sizes, std::greater()) &&
              batch_sizes.back() >= 0,
          "{}: it needs a batch size for each step, and they may not grow", cell.name);
  const int rows = std::accumulate(batch_sizes.begin(), batch_sizes.end(), 0);
  const int width = w_hh.shape()[-1], wide = b_ih.size(), all = (cell.inputs - 1) * width;
  const Shape each{batch_sizes[0], width};
  require(std::ssize(state) == cell.results && state.size() <= 2 && state[0].shape() == each &&
              state.back().shape() == each,
          "{}: its state must be {} of {}", cell.name, cell.results, each);
  require(x.shape() == Shape{rows, w_ih.shape()[-1]} && w_ih.shape() == Shape{wide, x.shape()[1]} &&
              w_hh.shape() == Shape{wide, width} && b_hh.shape() == b_ih.shape() &&
              (all == wide || all == 2 * wide),
          "{}: x {} of {} rows, the weights {} and {}, and the biases {} and {} do not fit",
          cell.name, x.shape(), rows, w_ih.shape(), w_hh.shape(), b_ih.shape(), b_hh.shape());
  const std::array inputs{x, w_ih, w_hh, b_ih, b_hh, state[0], state.back()};
  const Recurrence op(cell, std::span(inputs).first(state_in + state.size()), batch_sizes);
  return x.tape().arena.keep(op)->forward(state);
}

}  // namespace tapewalk
