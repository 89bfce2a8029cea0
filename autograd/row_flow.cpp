#include "autograd/row_flow.hpp"

#include <algorithm>
#include <string_view>

#include "autograd/override.hpp"
#include "autograd/speed/in_place.hpp"

namespace tapewalk {
namespace {

bool is_one_of(std::string_view op, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, op) != names.end();
}

int first_length(const Shape& shape) { return shape.rank() == 0 ? -1 : shape[0]; }

}  // namespace

Var RowFlow::follow(const Tape& tape, int rows, const std::function<Var()>& work) {
  tape_ = &tape;
  rows_ = rows;
  reaches_.clear();
  findings_.clear();
  signature_ = 0;
  const Override<RowFlow*> active(following, this);
  return work();
}

void RowFlow::set_reach(int node, Reach reach) {
  if (node >= std::ssize(reaches_)) reaches_.resize(node + 32);
  reaches_[node] = reach;
}

RowFlow::Finding RowFlow::find(Var x) {
  tape_->node(x);  // Refuses a Var from another tape.
  for (int id = static_cast<int>(findings_.size()); id <= x.id(); ++id) {
    findings_.push_back(derive(id));
    const Node& node = tape_->node(tape_->var(id));
    signature_ = signature_ * 31 + std::hash<const void*>()(node.op);
    if (node.inputs.empty() && findings_[id].kind == Kind::fixed &&
        node.source == Version::permanent()) {
      signature_ ^= std::hash<std::string_view>()(
          {reinterpret_cast<const char*>(node.values), node.shape->size() * sizeof(Real)});
    }
  }
  return findings_[x.id()];
}

RowFlow::Finding RowFlow::derive(int id) const {
  const Node& node = tape_->node(tape_->var(id));
  const std::string_view op = node.op;
  const bool has_row_each = first_length(*node.shape) == rows_;
  if (op == "rows") return {has_row_each ? Kind::per_row : Kind::unknown};
  if (op == "row_by_row") return findings_[node.inputs[1].id()];
  if (node.inputs.empty()) return {has_row_each && op != "parameter" ? Kind::unknown : Kind::fixed};

  Finding worst;
  bool has_rows = false;
  for (const Var input : node.inputs) {
    if (kind_of(input) > worst.kind) worst = findings_[input.id()];
    has_rows |= kind_of(input) == Kind::per_row;
  }
  if (worst.kind == Kind::fixed && has_row_each && op == "broadcast_to") return {Kind::per_row};
  if (worst.kind == Kind::mean) return {has_rows ? Kind::mixed : after_mean(node), worst.origin};
  if (worst.kind != Kind::per_row) return worst;
  return {after_rows(node, id < std::ssize(reaches_) ? reaches_[id] : Reach::unsaid), id};
}

// An op whose inputs are all fixed or per row.
RowFlow::Kind RowFlow::after_rows(const Node& node, Reach reach) const {
  const std::string_view op = node.op;
  if (reach == Reach::across_rows && kind_of(node.inputs[0]) == Kind::per_row) return Kind::mixed;
  if (op == "mean" || op == "cross_entropy") return Kind::mean;
  const int length = first_length(*node.shape);
  if (op == "reshape") return length > 0 && length % rows_ == 0 ? Kind::per_row : Kind::unknown;

  // Of these ops, one input may have rows. The others are weights, which every row reads whole.
  int with_rows = -1;
  if (is_one_of(op, {"linear", "conv2d", "scale_and_shift"})) with_rows = 0;
  if (op == "matmul" && node.shape->rank() == 2) with_rows = 0;
  if (op == "take" || op == "matmul_each") with_rows = 1;
  if (reach == Reach::unsaid && with_rows < 0 &&
      !is_one_of(op, {"matmul", "detach", "one_hot", "unfold", "max_pool2d", "causal_attention"})) {
    return Kind::unknown;
  }
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    if (kind_of(node.inputs[i]) == Kind::fixed) continue;
    const Shape& shape = node.inputs[i].shape();
    if ((with_rows >= 0 && i != with_rows) || first_length(shape) != length ||
        (reach == Reach::element && shape.rank() != node.shape->rank())) {
      return Kind::unknown;
    }
  }
  return Kind::per_row;
}

// An op whose inputs are all fixed or means. It must be linear in the means.
RowFlow::Kind RowFlow::after_mean(const Node& node) const {
  const std::string_view op = node.op;
  const auto is_fixed = [&](int i) { return kind_of(node.inputs[i]) == Kind::fixed; };
  const bool is_linear = is_one_of(op, {"add", "subtract", "negate", "reshape", "stack", "sum"}) ||
                         (op == "multiply" && (is_fixed(0) || is_fixed(1))) ||
                         (op == "divide" && is_fixed(1));
  return is_linear ? Kind::mean : Kind::mixed;
}

Var row_by_row(Var y, Var x) {
  if (RowFlow::of(y.tape()) == nullptr) return y;
  require(first_length(y.shape()) == first_length(x.shape()),
          "row_by_row: {} and {} do not have the same rows", y.shape(), x.shape());
  return record_view("row_by_row", y.shape(), {y, x}, [](const Backward& back) -> Var {
    return back.input == 0 ? back.gradient : no_gradient;
  });
}

}  // namespace tapewalk
