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
      : FusedOp(formula.name, wholes), formula_(formula), chunks_(chunks) {
    for (int i = 0; i < std::ssize(wholes); ++i) {
      if (const Shape shape = shape_of_chunk(i); broadcasts_to(shape_, shape)) shape_ = shape;
    }
    for (int i = 0; i < std::ssize(wholes); ++i) common_shape(name, shape_, shape_of_chunk(i));
  }

  void forward(std::span<Var> results) {
    const std::span<kernels::Strided> operands = inputs_and_room_for(formula_.results);
    for (kernels::Strided& y : operands.last(results.size())) y = In(tape.scratch(shape_.size()));
    if (!formula_.is_traceable) Trace::give_up(tape);
    traced(tape, [=, formula = &formula_] { formula->values(operands); });
    for (int r = 0; r < formula_.results; ++r) {
      if (r > 0) traced(tape, [] {});  // The first one's loop computes it too.
      RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
      results[r] = add_result(shape_, operands[formula_.inputs + r].data);
    }
  }

 private:
  using In = kernels::In;

  void backward(std::span<const Var> dy, std::span<Real* const> dx) override {
    const std::span<kernels::Strided> operands = inputs_and_room_for(dy.size() + formula_.inputs);
    kernels::Strided* next = &operands[formula_.inputs];
    for (const Var gradient : dy) *next++ = strided(gradient);
    for (int i = 0; i < std::ssize(inputs); ++i) {
      if (dx[i] == nullptr) {
        next = std::fill_n(next, chunks_[i], kernels::Strided());
        continue;
      }
      if (shape_of_chunk(i).size() != shape_.size()) std::fill_n(dx[i], inputs[i].size(), 0);
      next = add_chunks(i, Layout(inputs[i].shape(), dx[i]), next);
    }
    formula_.gradients(operands);
  }

  std::vector<Var> composed(const std::vector<Var>& wholes) const override {
    std::vector<Var> x;
    for (int i = 0; i < std::ssize(wholes); ++i) {
      for (int k = 0; k < chunks_[i]; ++k) {
        const int width = chunks_[i] == 1 ? 0 : shape_of_chunk(i)[-1];
        const Var part =
            chunks_[i] == 1 ? wholes[i] : slice(wholes[i], -1, k * width, (k + 1) * width);
        x.push_back(broadcast_to(part, shape_));
      }
    }
    return formula_.on_vars(x);
  }

  Shape shape_of_chunk(int i) const {
    const Shape& whole = inputs[i].shape();
    if (chunks_[i] == 1) return whole;
    require(whole.rank() > 0 && whole[-1] % chunks_[i] == 0,
            "{}: the last axis of {} cannot be cut into {} equal chunks", name, whole, chunks_[i]);
    return whole.with(-1, whole[-1] / chunks_[i]);
  }

  kernels::Strided* add_chunks(int i, Layout whole, kernels::Strided* next) const {
    for (int k = 0; k < chunks_[i]; ++k) {
      const int width = chunks_[i] == 1 ? 0 : whole.shape[-1] / chunks_[i];
      const Layout part = chunks_[i] == 1 ? whole : whole.slice(-1, k * width, (k + 1) * width);
      *next++ = part.broadcast_to(shape_);
    }
    return next;
  }

  std::span<kernels::Strided> inputs_and_room_for(int more) const {
    const std::span<kernels::Strided> all = tape.scratch<kernels::Strided>(formula_.inputs + more);
    kernels::Strided* next = all.data();
    for (int i = 0; i < std::ssize(inputs); ++i) next = add_chunks(i, Layout(inputs[i]), next);
    return all;
  }

  const Formula& formula_;
  std::span<const int> chunks_;
  Shape shape_;  // Of the results.
};

}  // namespace

void Formula::record(std::span<const Var> wholes, std::span<const int> chunks,
                     std::span<Var> y) const {
  wholes[0].tape().arena.keep(FormulaOp(*this, wholes, chunks))->forward(y);
}

}  // namespace tapewalk
