#include "nn/ops/recurrence.hpp"

#include <array>

#include "autograd/custom.hpp"

namespace tapewalk {
namespace {

using kernels::Matrix;

// The op's inputs, in order.
enum Input { x_in, state_in, weight_ih_in, weight_hh_in, bias_ih_in, bias_hh_in, input_count };

Var composed_recurrence(const RecurrentCell& cell, const std::vector<Var>& in) {
  std::vector<Var> state = split(in[state_in], 1);
  std::vector<Var> results;
  for (const Var fed : split(linear(in[x_in], in[weight_ih_in], in[bias_ih_in]), 1)) {
    state = cell.composed(fed, linear(state[0], in[weight_hh_in], in[bias_hh_in]), state);
    results.push_back(state[0]);
  }
  results.insert(results.end(), state.begin() + 1, state.end());
  return concat(results);
}

// The steps are taken a few at a time. For those, the products that do not wait on the state are
// one large product each, whose operands are still in the cache.
class Recurrence {
 public:
  Recurrence(const RecurrentCell& cell, const std::array<Var, input_count>& inputs)
      : cell_(cell),
        in_(inputs),
        time_(in_[x_in].shape()[0]),
        batch_(in_[x_in].shape()[1]),
        inputs_(in_[x_in].shape()[2]),
        width_(in_[state_in].shape()[2]),
        wide_(cell.gates * width_),
        steps_at_once_(std::min(time_, std::max(1, 192 / std::max(1, batch_)))),
        gates_(room(Shape(time_, batch_, wide_).size())),
        memories_(room(time_ * batch_ * width_)) {}

  void forward(std::span<Real> y) {
    hiddens_ = y.data();
    const Matrix w_ih = copy_of(weights(weight_ih_in).transposed());
    const Matrix w_hh = copy_of(weights(weight_hh_in).transposed());
    Real* recurrent = room(batch_ * wide_);
    for (int t = 0; t < time_; ++t) {
      if (t % steps_at_once_ == 0) {
        kernels::matmul(x_of(t, std::min(steps_at_once_, time_ - t)), w_ih, values(bias_ih_in),
                        step(t).gates);
      }
      kernels::matmul(Matrix::of(step(t).hidden_before, batch_, width_), w_hh, values(bias_hh_in),
                      recurrent);
      cell_.forward(step(t), recurrent);
    }
    if (cell_.states == 2) std::copy_n(step(time_ - 1).memory, size(), hiddens_ + time_ * size());
  }

  // One walk back through time gives every input's gradient, so the first to be asked for does it.
  void gradient(const Backward& back, std::span<Real> dx) {
    if (gradient_node_ != back.gradient.id()) backward(back.gradient.values().data());
    gradient_node_ = back.gradient.id();
    std::copy_n(gradients_[back.input], dx.size(), dx.begin());
  }

 private:
  void backward(const Real* g) {
    for (int i = 0; i < input_count; ++i) {
      gradients_[i] = room(in_[i].size());
      if (i != x_in) std::fill_n(gradients_[i], in_[i].size(), 0);
    }
    Real* d_hidden = gradients_[state_in];
    Real* d_memory = cell_.states == 2 ? d_hidden + size() : nullptr;
    if (cell_.states == 2) std::copy_n(g + time_ * size(), size(), d_memory);
    Real* d_fed = room(steps_at_once_ * batch_ * wide_);
    Real* d_recurrent = cell_.adds_products ? d_fed : room(steps_at_once_ * batch_ * wide_);
    Real* sums = room(wide_);
    const Matrix w_hh = copy_of(weights(weight_hh_in));

    for (int end = time_; end > 0; end -= steps_at_once_) {
      const int begin = std::max(0, end - steps_at_once_);
      for (int t = end - 1; t >= begin; --t) {
        const int at = (t - begin) * batch_ * wide_;
        kernels::add_rows({g + t * size(), 0}, 1, size(), {d_hidden, 0});
        cell_.backward(step(t), {d_hidden, d_memory, d_fed + at, d_recurrent + at});
        kernels::add_matmul(Matrix::of(d_recurrent + at, batch_, wide_), w_hh, {d_hidden, width_});
      }
      add_weight_gradients(begin, end, d_fed, d_recurrent, sums);
    }
  }

  // As for linear: dL/dX = G W, dL/dW = G^T X, and dL/db is the sum of G's rows.
  void add_weight_gradients(int begin, int end, const Real* d_fed, const Real* d_recurrent,
                            Real* sums) {
    const int rows = (end - begin) * batch_;
    const Matrix fed = Matrix::of(d_fed, rows, wide_);
    if (needs_gradient(x_in)) {
      kernels::matmul(fed, weights(weight_ih_in), nullptr,
                      gradients_[x_in] + begin * batch_ * inputs_);
    }
    if (needs_gradient(weight_ih_in)) {
      kernels::add_matmul(fed.transposed(), x_of(begin, end - begin),
                          {gradients_[weight_ih_in], inputs_});
    }
    const auto add_to_weight_hh = [&](int from, int to) {
      const int count = (to - from) * batch_;
      kernels::add_matmul(
          Matrix::of(d_recurrent + (from - begin) * batch_ * wide_, count, wide_).transposed(),
          Matrix::of(step(from).hidden_before, count, width_), {gradients_[weight_hh_in], width_});
    };
    if (needs_gradient(weight_hh_in)) {  // The first hidden state is not stored beside the others.
      if (begin == 0) add_to_weight_hh(0, 1);
      if (end > 1) add_to_weight_hh(std::max(1, begin), end);
    }
    for (const auto& [input, from] : {std::pair(bias_ih_in, d_fed), {bias_hh_in, d_recurrent}}) {
      if (input == bias_ih_in || !cell_.adds_products) {
        kernels::sum({from, std::size_t(rows) * wide_}, {1, rows, wide_},
                     {sums, std::size_t(wide_)});
      }
      kernels::add_rows({sums, 0}, 1, wide_, {gradients_[input], 0});
    }
  }

  CellStep step(int t) const {
    const Real* first = values(state_in);
    return {batch_,
            width_,
            gates_ + t * batch_ * wide_,
            t == 0 ? first : hiddens_ + (t - 1) * size(),
            t == 0 ? first + size() : memories_ + (t - 1) * size(),
            hiddens_ + t * size(),
            memories_ + t * size()};
  }

  // A copy for use at every step, with a gap after each row so that rows spread over the cache.
  Matrix copy_of(const Matrix& m) const {
    const int row_step = m.columns / 32 * 32 + 48;
    Real* copy = room(m.rows * row_step);
    if (m.column_step == 1) {
      kernels::copy_rows({m.data, m.row_step}, m.rows, m.columns, {copy, row_step});
    } else {
      kernels::transpose({m.data, m.column_step}, m.columns, m.rows, {copy, row_step});
    }
    return {copy, m.rows, m.columns, row_step, 1};
  }

  int size() const { return batch_ * width_; }  // Of one hidden state.
  Real* room(int count) const { return in_[x_in].tape().scratch(count).data(); }
  const Real* values(Input input) const { return in_[input].values().data(); }
  bool needs_gradient(Input input) const {
    return in_[input].tape().node(in_[input]).needs_gradient;
  }
  Matrix weights(Input input) const {
    return Matrix::of(values(input), wide_, in_[input].shape()[1]);
  }
  Matrix x_of(int first, int steps) const {
    return Matrix::of(values(x_in) + first * batch_ * inputs_, steps * batch_, inputs_);
  }

  RecurrentCell cell_;
  std::array<Var, input_count> in_;
  int time_, batch_, inputs_, width_, wide_, steps_at_once_;
  Real *gates_, *memories_, *hiddens_ = nullptr;
  std::array<Real*, input_count> gradients_{};
  int gradient_node_ = -1;  // The dL/dy that those are for.
};

}  // namespace

Var recurrence(const RecurrentCell& cell, Var x, Var state, const RecurrentWeights& weights) {
  const auto [w_ih, w_hh, b_ih, b_hh] = weights;
  const Shape& in = x.shape();
  const int width = w_hh.shape()[-1];
  const int wide = cell.gates * width;
  require(in.rank() == 3 && in[0] > 0 && state.shape() == Shape{cell.states, in[1], width} &&
              w_ih.shape() == Shape{wide, in[2]} && w_hh.shape() == Shape{wide, width} &&
              b_ih.shape() == Shape{wide} && b_hh.shape() == Shape{wide},
          "{}: x {}, the state {}, the weights {} and {}, and the biases {} and {} do not fit",
          cell.name, in, state.shape(), w_ih.shape(), w_hh.shape(), b_ih.shape(), b_hh.shape());

  Recurrence* const run = std::construct_at(x.tape().scratch<Recurrence>(1).data(), cell,
                                            std::array{x, state, w_ih, w_hh, b_ih, b_hh});
  return record_fused(
      cell.name, {in[0] + cell.states - 1, in[1], width}, {x, state, w_ih, w_hh, b_ih, b_hh},
      [=](std::span<Real> y) { run->forward(y); },
      [=](const Backward& back, std::span<Real> dx) { run->gradient(back, dx); },
      [cell](const std::vector<Var>& inputs) { return composed_recurrence(cell, inputs); });
}

}  // namespace tapewalk
