// A layer and its activation: Z = X W^T + b, and Y = f(Z). Both are recorded as usual, but the
// product applies f while its sums are in registers, so Z's numbers are never stored. The next
// layer is recorded as a function of Z, whose rule dL/dZ = (G W) f'(Z) is again one product.

#include "nn/ops/dense_layers.hpp"

#include "autograd/kernels/product.hpp"
#include "autograd/ops/product.hpp"
#include "autograd/row_flow.hpp"
#include "autograd/speed/trace.hpp"
#include "nn/activations.hpp"
#include "nn/linear.hpp"

namespace tapewalk {
namespace {

using kernels::Epilogue;

kernels::Matrix as_matrix(Var x) {
  const Shape& shape = x.shape();
  return kernels::Matrix::of(x.values().data(), shape[0], shape[1]);
}

// g f'(z), from y = f(z).
Var times_slope(Var g, Var y, Epilogue f) {
  return f == Epilogue::tanh ? tanh_gradient(g, y) : keep_if_positive(g, y);
}

// y = f(z). With no f, the two are the same.
struct Activated {
  Var z, y;
  Epilogue f = Epilogue::none;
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
    if (back.input == 2)
      return x.f == Epilogue::tanh ? back.gradient * back.result * x.y * -2 : no_gradient;
    const Var inner = times_slope(back.gradient, x.y, x.f);
    return back.input == 0 ? products::times_transposed(inner, weight)
                           : products::transposed_times(g, inner);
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
    return back.input == 1 ? products::transposed_times(back.gradient, x.y) : sum(back.gradient, 0);
  });
  const Version::Stamp readable = f == Epilogue::none ? Version::permanent() : Version::Stamp();
  const Var z = tape.append({"linear", &shape, y, inputs, rule, false, readable});
  if (f == Epilogue::none) return {z, z};

  RowFlow::note(tape, tape.size(), RowFlow::Reach::element);
  const Rule slope = tape.keep_rule(
      [=](const Backward& back) { return times_slope(back.gradient, back.result, f); });
  return {z, tape.append({f == Epilogue::tanh ? "tanh" : "relu", &shape, y, {&z, 1}, slope}), f};
}

// A subclass may have another forward, and so does not count.
template <class Layer>
const Layer* exactly(std::span<const std::shared_ptr<Module>> layers, int i) {
  const Module* layer = i < std::ssize(layers) ? layers[i].get() : nullptr;
  return layer != nullptr && typeid(*layer) == typeid(Layer) ? static_cast<const Layer*>(layer)
                                                             : nullptr;
}

}  // namespace

// A tape that is watched or traced gets every number, and so does a small layer, as in a drawing.
// A layer that does not fit x is left to say so itself.
int fuse_dense_layers(std::span<const std::shared_ptr<Module>> layers, Var& x) {
  const Shape& shape = x.shape();
  if (shape.rank() != 2 || shape[0] <= 8 || x.tape().on_record || Trace::of(x.tape())) return 0;
  Activated last{x, x};
  int count = 0;
  while (const auto* layer = exactly<Linear>(layers, count)) {
    const Shape& w = layer->weight.shape();
    if (!layer->has_bias() || w.size() == 0 ||
        w != Shape{layer->bias.value().size(), last.y.shape()[1]} ||
        layer->bias.shape().rank() != 1)
      break;
    const Epilogue f = w[0] <= 8                          ? Epilogue::none
                       : exactly<Tanh>(layers, count + 1) ? Epilogue::tanh
                       : exactly<ReLU>(layers, count + 1) ? Epilogue::relu
                                                          : Epilogue::none;
    last = dense(last, *layer, f);
    count += f == Epilogue::none ? 1 : 2;
  }
  x = last.y;
  return count;
}

}  // namespace tapewalk
