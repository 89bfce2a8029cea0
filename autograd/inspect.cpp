#include "autograd/inspect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>

namespace tapewalk {
namespace {

void lay_out(std::span<const Real> values, const Shape& shape, int depth, TensorLayout& layout) {
  if (shape.rank() == 0) {
    layout.numbers.push_back(values[0]);
    layout.texts.emplace_back();
    return;
  }
  const Shape inner = shape.without(0);
  const std::string separator = inner.rank() == 0 ? ", " : ",\n" + std::string(depth + 1, ' ');
  layout.texts.back() += '[';
  for (int i = 0; i < shape[0]; ++i) {
    if (i > 0) layout.texts.back() += separator;
    if (i == 3 && shape[0] > 10) {
      layout.texts.back() += "..." + separator;
      i = shape[0] - 3;
    }
    lay_out(values.subspan(i * inner.size(), inner.size()), inner, depth + 1, layout);
  }
  layout.texts.back() += ']';
}

// The first few numbers of x.
std::string glimpse(Var x) {
  if (!x.tape().node(x).source.is_current()) return "(changed since)";
  if (x.shape().rank() == 0) return fmt::format("{:.4g}", x.item());
  return fmt::format("[{:.4g}{}]", fmt::join(x.values().first(std::min(x.size(), 4)), " "),
                     x.size() > 4 ? " ..." : "");
}

std::string gradient_of(Var x, const Gradients* gradients) {
  const std::optional<Var> gradient = gradients != nullptr ? gradients->find(x) : std::nullopt;
  return gradient ? glimpse(*gradient) : "";
}

std::string table(const Tape& tape, int count, const Gradients* gradients) {
  using Row = std::array<std::string, 6>;
  std::vector<Row> rows{{"node", "op", "shape", "inputs", "value", gradients ? "gradient" : ""}};
  for (int id = 0; id < count; ++id) {
    const Var x = tape.var(id);
    std::string inputs;
    for (const Var input : tape.node(x).inputs) inputs += fmt::format("{} ", input.id());
    rows.push_back({std::to_string(id), tape.node(x).op, x.shape().to_string(), inputs, glimpse(x),
                    gradient_of(x, gradients)});
  }
  std::array<std::size_t, 6> widths{};
  for (const Row& row : rows) {
    for (int i = 0; i < 6; ++i) widths[i] = std::max(widths[i], row[i].size() + 2);
  }
  std::string text;
  for (const Row& row : rows) {
    for (int i = 0; i < 6; ++i) text += fmt::format("{:<{}}", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// An op's name is its author's text. Inside a DOT label these three characters have a meaning.
std::string dot_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '&' ? "&amp;" : std::string(1, c);
  }
  return result;
}

std::string dot(const Tape& tape, int count, const Gradients* gradients) {
  std::string text =
      "digraph tape {\n  rankdir=LR;\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica];\n";
  for (int id = 0; id < count; ++id) {
    const Var x = tape.var(id);
    const Node& node = tape.node(x);
    const std::string gradient = gradient_of(x, gradients);
    text += fmt::format("  n{0} [label=\"{0}: {1} {2}\\nvalue {3}{4}{5}\", fillcolor=\"{6}\"];\n",
                        id, dot_escaped(node.op), x.shape(), glimpse(x),
                        gradient.empty() ? "" : "\\ngradient ", gradient,
                        node.needs_gradient ? "#d6eaf8" : "#eeeeee");
    for (const Var input : node.inputs) text += fmt::format("  n{} -> n{};\n", input.id(), id);
  }
  return text + "}\n";
}

// An infinity that was given, such as the logit of a forbidden action, may be passed along.
void require_finite(Var x, bool allows_masks) {
  const Tape& tape = x.tape();
  const Node& node = tape.node(x);
  const auto is_infinite = [](Real value) { return std::isinf(value); };
  bool may_be_infinite = node.inputs.empty() || (allows_masks && !node.needs_gradient);
  for (const Var input : node.inputs) {
    may_be_infinite |=
        tape.node(input).source.is_current() && std::ranges::any_of(input.values(), is_infinite);
  }
  for (int i = 0; i < x.size(); ++i) {
    const Real value = x.values()[i];
    const bool is_mask = allows_masks && value == -infinity;
    if (std::isfinite(value) || is_mask || (std::isinf(value) && may_be_infinite)) continue;
    std::string sources;
    for (const Var input : node.inputs) {
      sources +=
          fmt::format("; input node {} is {} {}", input.id(), tape.node(input).op, input.shape());
    }
    fail("{} (node {}) made {} at index {}{}", node.op, x.id(),
         std::isnan(value) ? "NaN" : "an infinity", x.shape().index_of(i), sources);
  }
}

}  // namespace

void Tape::trap_non_finite(bool on) {
  arena.starts_as_nan = on;
  on_record = nullptr;
  if (on) on_record = [](Var x) { require_finite(x, false); };
}

void trap_all_but_masks(Tape& tape) {
  tape.arena.starts_as_nan = true;
  tape.on_record = [](Var x) { require_finite(x, true); };
}

std::string to_table(const Tape& tape) { return table(tape, tape.size(), nullptr); }
std::string to_dot(const Tape& tape) { return dot(tape, tape.size(), nullptr); }

std::string to_table(const Gradients& gradients) {
  return table(gradients.result().tape(), gradients.result().id() + 1, &gradients);
}

std::string to_dot(const Gradients& gradients) {
  return dot(gradients.result().tape(), gradients.result().id() + 1, &gradients);
}

TensorLayout::TensorLayout(const Tensor& tensor) { lay_out(tensor, tensor.shape(), 0, *this); }

std::string Tensor::to_string() const { return fmt::format("{:.6g}", *this); }

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  const TensorLayout layout(tensor);
  for (std::size_t i = 0; i < layout.numbers.size(); ++i) {
    stream << layout.texts[i] << layout.numbers[i];
  }
  return stream << layout.texts.back();
}

fmt::appender PrintsAsString::write(const std::string& text, fmt::format_context& context) const {
  return fmt::formatter<fmt::string_view>::format(text, context);
}

}  // namespace tapewalk

fmt::appender fmt::formatter<tapewalk::Tensor>::format(const tapewalk::Tensor& tensor,
                                                       fmt::format_context& context) const {
  const auto write = [&](const std::string& text) {
    return std::copy(text.begin(), text.end(), context.out());
  };
  if (!has_format_) return write(tensor.to_string());
  const tapewalk::TensorLayout layout(tensor);
  for (std::size_t i = 0; i < layout.numbers.size(); ++i) {
    context.advance_to(write(layout.texts[i]));
    context.advance_to(number_.format(layout.numbers[i], context));
  }
  return write(layout.texts.back());
}
