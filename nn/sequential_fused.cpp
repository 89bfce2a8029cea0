// A layer and its activation: Z = X W^T + b, and Y = f(Z). Both are recorded as usual, but Y takes
// the place of Z's numbers, and a ReLU is applied while the product's sums are in registers. The
// next layer is recorded as a function of Z, whose rule dL/dZ = (G W) f'(Z) is then one product.

#include "autograd/elementwise.hpp"
#include "autograd/kernels/product.hpp"
#include "autograd/ops/product.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/trace.hpp"
#include "nn/activations.hpp"
#include "nn/linear.hpp"
#include "nn/sequential.hpp"

namespace tapewalk {
namespace {

using kernels::Epilogue;

kernels::Matrix as_matrix(Var x) {
  return kernels::Matrix::of(x.values().data(), x.shape()[0], x.shape()[1]);
}

// y = f(z), and the epilogue that multiplies by f'(z). With no f, the two are the same.
struct Activated {
  Var z, y;
  Epilogue slope = Epilogue::none;

  bool is_tanh() const { return slope == Epilogue::tanh_slope; }
  Var times_slope(Var g) const { return is_tanh() ? tanh_gradient(g, y) : keep_if_positive(g, y); }
};

// (G W) f'(Z). For tanh, f'' = -2 Y f'. For ReLU it is 0.
Var back_through(Var g, Var weight, Activated x) {
  const auto forward = [&](std::span<Real> dz) {
    const kernels::Matrix w = as_matrix(weight);
    kernels::matmul({as_matrix(g), w, {}, {dz.data(), w.columns}, x.slope, x.y.values().data()});
  };
  return record("matmul_slope", x.z.shape(), {g, weight, x.z}, forward, [=](const Backward& back) {
    const Var next = back.gradient;
    if (back.input == 0) return products::times_transposed(x.times_slope(next), weight);
    if (back.input == 1) return products::transposed_times(g, x.times_slope(next));
    return x.is_tanh() ? next * back.result * x.y * -2 : no_gradient;
  });
}

// Inlined behind so many conditions, it would be compiled as rarely run code.
[[gnu::noinline]] Activated dense(Activated x, const Linear& layer, Epilogue slope) {
  Tape& tape = x.y.tape();
  const Var weight = tape.parameter(layer.weight), bias = tape.parameter(layer.bias);
  const kernels::Matrix rows = as_matrix(x.y), w = as_matrix(weight);
  const Shape shape{rows.rows, w.rows};
  const std::span<Real> y = tape.scratch(shape.size());
  const bool is_relu = slope == Epilogue::relu_slope;
  kernels::matmul({rows,
                   w.transposed(),
                   {bias.values().data(), 0},
                   {y.data(), w.rows},
                   is_relu ? Epilogue::relu : Epilogue::none});

  const Var inputs[] = {x.z, weight, bias};
  const Rule rule = tape.keep_rule([=](const Backward& back) {
    if (back.input == 2) return sum_to(back.gradient, bias.shape());
    if (back.input == 1) return products::transposed_times(back, back.gradient, x.y);
    return x.slope == Epilogue::none ? products::times(back.gradient, weight)
                                     : back_through(back.gradient, weight, x);
  });
  const Version::Stamp readable = slope == Epilogue::none ? Version::permanent() : Version::Stamp();
  const Var z = tape.append({"linear", &shape, y.data(), inputs, rule, false, readable});
  if (slope == Epilogue::none) return {z, z};

  // tanh is bound by arithmetic and not by memory, so it runs fastest in a long loop of its own.
  if (!is_relu) kernels::map([](Real v) { return simd::tanh(v); }, y, y);
  RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
  const Rule of_f = tape.keep_rule([=](const Backward& back) {
    return Activated{z, back.result, slope}.times_slope(back.gradient);
  });
  return {z, tape.append({is_relu ? "relu" : "tanh", &shape, y.data(), {&z, 1}, of_f}), slope};
}

}  // namespace

// A tape that is watched or traced gets every number, and so does a small layer, as in a drawing.
// A subclass may have another forward, and a layer that does not fit x is left to say so itself.
int Sequential::apply_fused(int next, Var& x) const {
  if (x.shape().rank() != 2 || x.shape()[0] <= 8 || x.tape().on_record || Trace::of(x.tape())) {
    return next;
  }
  const auto is = [&](int i, const std::type_info& type) {
    const Module* layer = i < size() ? layers_[i].get() : nullptr;
    return layer != nullptr && typeid(*layer) == type;
  };
  for (Activated last{x, x}; is(next, typeid(Linear)); x = last.y) {
    const auto& layer = static_cast<const Linear&>(*layers_[next]);
    const Shape &w = layer.weight.shape(), &b = layer.bias.shape();
    if (!layer.has_bias() || b.rank() != 1 || w != Shape{b[0], x.shape()[1]} || w.size() == 0) {
      break;
    }
    Epilogue slope = Epilogue::none;
    if (b[0] > 8 && is(next + 1, typeid(Tanh))) slope = Epilogue::tanh_slope;
    if (b[0] > 8 && is(next + 1, typeid(ReLU))) slope = Epilogue::relu_slope;
    last = dense(last, layer, slope);
    next += slope == Epilogue::none ? 1 : 2;
  }
  return next;
}

}  // namespace tapewalk
