// A layer and its activation: Z = X W^T + b, and Y = f(Z). Both are recorded as usual, but the
// product applies f while its sums are in registers, so Z's numbers are never stored. The next
// layer is recorded as a function of Z, whose rule dL/dZ = (G W) f'(Z) is again one product.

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

// y = f(z). With no f, the two are the same.
struct Activated {
  Var z, y;
  Epilogue f = Epilogue::none;

  Var times_slope(Var g) const {
    return f == Epilogue::tanh ? tanh_gradient(g, y) : keep_if_positive(g, y);
  }
};

// (G W) f'(Z). For tanh, f'' = -2 Y f'. For ReLU it is 0.
Var back_through(Var g, Var weight, Activated x) {
  if (x.f == Epilogue::none) return products::times(g, weight);
  const auto forward = [&](std::span<Real> dz) {
    const kernels::Matrix w = as_matrix(weight);
    const Epilogue slope = x.f == Epilogue::tanh ? Epilogue::tanh_slope : Epilogue::relu_slope;
    kernels::matmul({as_matrix(g), w, {}, {dz.data(), w.columns}, slope, x.y.values().data()});
  };
  return record("matmul_slope", x.z.shape(), {g, weight, x.z}, forward, [=](const Backward& back) {
    const Var next = back.gradient;
    if (back.input == 0) return products::times_transposed(x.times_slope(next), weight);
    if (back.input == 1) return products::transposed_times(g, x.times_slope(next));
    return x.f == Epilogue::tanh ? next * back.result * x.y * -2 : no_gradient;
  });
}

Activated dense(Activated x, const Linear& layer, Epilogue f) {
  Tape& tape = x.y.tape();
  const Var weight = tape.parameter(layer.weight), bias = tape.parameter(layer.bias);
  const kernels::Matrix rows = as_matrix(x.y), w = as_matrix(weight);
  const Shape shape{rows.rows, w.rows};
  Real* y = tape.scratch(shape.size()).data();
  kernels::matmul({rows, w.transposed(), {bias.values().data(), 0}, {y, w.rows}, f});

  const Var inputs[] = {x.z, weight, bias};
  const Rule rule = tape.keep_rule([=](const Backward& back) {
    if (back.input == 0) return back_through(back.gradient, weight, x);
    if (back.input == 1) return products::transposed_times(back.gradient, x.y);
    return sum_to(back.gradient, bias.shape());
  });
  const Version::Stamp readable = f == Epilogue::none ? Version::permanent() : Version::Stamp();
  const Var z = tape.append({"linear", &shape, y, inputs, rule, false, readable});
  if (f == Epilogue::none) return {z, z};

  RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
  const Rule slope = tape.keep_rule([=](const Backward& back) {
    return Activated{z, back.result, f}.times_slope(back.gradient);
  });
  return {z, tape.append({f == Epilogue::tanh ? "tanh" : "relu", &shape, y, {&z, 1}, slope}), f};
}

}  // namespace

// A tape that is watched or traced gets every number, and so does a small layer, as in a drawing.
// A subclass may have another forward, and a layer that does not fit x is left to say so itself.
int Sequential::apply_fused(int next, Var& x) const {
  if (x.shape().rank() != 2 || x.shape()[0] <= 8 || x.tape().on_record || Trace::of(x.tape()))
    return next;
  const auto is = [&](int i, const std::type_info& type) {
    const Module* layer = i < size() ? layers_[i].get() : nullptr;
    return layer != nullptr && typeid(*layer) == type;
  };
  for (Activated last{x, x}; is(next, typeid(Linear)); x = last.y) {
    const auto& layer = static_cast<const Linear&>(*layers_[next]);
    const Shape &w = layer.weight.shape(), &b = layer.bias.shape();
    if (!layer.has_bias() || b.rank() != 1 || w != Shape{b[0], x.shape()[1]} || w.size() == 0)
      break;
    Epilogue f = Epilogue::none;
    if (b[0] > 8 && is(next + 1, typeid(Tanh))) f = Epilogue::tanh;
    if (b[0] > 8 && is(next + 1, typeid(ReLU))) f = Epilogue::relu;
    last = dense(last, layer, f);
    next += f == Epilogue::none ? 1 : 2;
  }
  return next;
}

}  // namespace tapewalk
