#include "autograd/formula.hpp"

#include "autograd/broadcast.hpp"
#include "autograd/layout.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/trace.hpp"

namespace tapewalk {
namespace {

class FormulaOp final : public FusedOp {
 public:
  FormulaOp(const Formula& formula, std::span<const Var> wholes, std::span<const int> chunks)
      : FusedOp(formula.name, wholes), formula_(formula), chunks_(chunks), shape_(shape_of(0)) {
    for (int i = 1; i < std::ssize(wholes); ++i) {
      if (const Shape shape = shape_of(i); broadcasts_to(shape_, shape)) shape_ = shape;
    }
    for (int i = 0; i < std::ssize(wholes); ++i) common_shape(name, shape_, shape_of(i));
  }

  void forward(std::span<Var> results) {
    const int size = shape_.size();
    memo_ = tape.scratch(std::size_t(formula_.memos()) * size).data();
    Strided* const operands = inputs_and_room_for(formula_.results);
    Strided* const y = operands + formula_.inputs + 1;
    for (int r = 0; r < formula_.results; ++r) y[r] = {tape.scratch(size).data(), size};
    if (!formula_.is_traceable) Trace::give_up(tape);
    traced(tape, [=, this] { formula_.values(operands, size); });
    for (int r = 0; r < formula_.results; ++r) {
      if (r > 0) traced(tape, [] {});  // The first one's loop computes it too.
      RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
      results[r] = add_result(shape_, y[r].data);
    }
  }

 private:
  using Strided = kernels::Strided;

  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    Strided* const operands = inputs_and_room_for(formula_.results + formula_.inputs);
    Strided* next = operands + formula_.inputs + 1;
    for (const Var gradient : dy) new (next++) Strided(strided(gradient));
    for (int i = 0; i < std::ssize(inputs); next += chunks_[i++]) {
      const int size = inputs[i].size();
      const bool is_sum = size != chunks_[i] * shape_.size();
      if (dx[i] == nullptr) {
        std::fill_n(next, chunks_[i], Strided());
      } else if (chunks_[i] == 1 && !is_sum) {
        *next = {dx[i], size};
      } else {
        if (is_sum) std::fill_n(dx[i], size, 0);
        cut(Layout(inputs[i].shape(), dx[i]), chunks_[i], next);
      }
    }
    formula_.gradients(operands, shape_.size());
  }

  std::vector<Var> composed(const std::vector<Var>& wholes) const override {
    std::vector<Var> x;
    for (int i = 0; i < std::ssize(wholes); ++i) {
      if (chunks_[i] == 1) x.push_back(wholes[i]);
      for (int k = 0; k < chunks_[i] && chunks_[i] > 1; ++k) {
        x.push_back(slice(wholes[i], -1, k * shape_of(i)[-1], (k + 1) * shape_of(i)[-1]));
      }
    }
    for (Var& each : x) each = broadcast_to(each, shape_);
    return formula_.on_vars(x);
  }

  // Of each of an input's chunks.
  Shape shape_of(int i) const {
    const Shape& whole = inputs[i].shape();
    if (chunks_[i] == 1) return whole;
    require(whole.rank() > 0 && whole[-1] % chunks_[i] == 0,
            "{}: the last axis of {} cannot be cut into {} equal chunks", name, whole, chunks_[i]);
    return whole.with(-1, whole[-1] / chunks_[i]);
  }

  void cut(Layout part, int chunks, Strided* parts) const {
    if (chunks > 1) part = part.slice(-1, 0, part.shape[-1] / chunks);
    std::fill_n(parts, chunks, Strided(part.broadcast_to(shape_)));
    for (int k = 1; k < chunks; ++k) {
      parts[k].data += k * part.shape[-1] * part.steps[part.shape.rank() - 1];
    }
  }

  Strided* inputs_and_room_for(int more) const {
    Strided* const all = tape.scratch<Strided>(formula_.inputs + 1 + more).data();
    Strided* next = all;
    for (int i = 0; i < std::ssize(inputs); next += chunks_[i++]) {
      if (chunks_[i] == 1) new (next) Strided(strided(inputs[i], shape_));
      if (chunks_[i] > 1) cut(Layout(inputs[i]), chunks_[i], next);
    }
    *next = {memo_, shape_.size()};
    return all;
  }

  const Formula& formula_;
  std::span<const int> chunks_;
  Shape shape_;  // Of the results.
  const Real* memo_ = nullptr;
};

}  // namespace

void Formula::record(std::span<const Var> wholes, std::span<const int> chunks,
                     std::span<Var> y) const {
  (new (wholes[0].tape().scratch<FormulaOp>(1).data()) FormulaOp(*this, wholes, chunks))
      ->forward(y);
}

}  // namespace tapewalk
