#pragma once

// The networks of peers/layer_step.py as a user would compose them: from Linear, Embedding,
// LayerNorm and the general ops, with no layer for attention, convolution or recurrence.

#include "nn/nn.hpp"

namespace tapewalk::composed {

struct Block : Module {
  Block(int width, int head_count, Random& random)
      : norm1(width),
        norm2(width),
        qkv(width, 3 * width, random),
        out(width, width, random),
        up(width, 4 * width, random),
        down(4 * width, width, random),
        heads(head_count) {}

  Var forward(Var x) const override {
    const int batch = x.shape()[0], time = x.shape()[1], width = x.shape()[2];
    const Var all = qkv(norm1(x));
    const auto part = [&](int i) {
      const Var side_by_side = slice(all, 2, i * width, (i + 1) * width);
      return transpose(reshape(side_by_side, {batch, time, heads, width / heads}), 1, 2);
    };
    Tensor mask = Tensor::zeros({time, time});
    for (int i = 0; i < time; ++i) std::ranges::fill(mask.row(i).subspan(i + 1), -infinity);
    const Var scores = matmul(part(0), transpose(part(1))) / std::sqrt(width / heads);
    const Var mixed = matmul(softmax(scores + x.tape().constant(mask)), part(2));
    x = x + out(reshape(transpose(mixed, 1, 2), x.shape()));
    return x + down(gelu(up(norm2(x))));
  }

  void visit(Visitor& visitor) override {
    visitor.child("norm1", norm1);
    visitor.child("qkv", qkv);
    visitor.child("out", out);
    visitor.child("norm2", norm2);
    visitor.child("up", up);
    visitor.child("down", down);
  }

  LayerNorm norm1, norm2;
  Linear qkv, out, up, down;
  int heads;
};

struct Places : Embedding {
  using Embedding::Embedding;
  Var forward(Var x) const override { return x + x.tape().parameter(weight); }
};

// Stacks a slice for each place in the kernel, which makes the convolution one product an image.
struct Convolution : Linear {
  Convolution(int inputs, int outputs, int side, Random& random)
      : Linear(inputs * side * side, outputs, random), kernel(side) {}

  Var forward(Var x) const override {
    const int batch = x.shape()[0], side = x.shape()[2] - kernel + 1, outputs = bias.shape()[0];
    std::vector<Var> shifted;
    for (int i = 0; i < kernel; ++i) {
      const Var rows = slice(x, 2, i, i + side);
      for (int j = 0; j < kernel; ++j) {
        shifted.push_back(reshape(slice(rows, 3, j, j + side), {batch, x.shape()[1], side * side}));
      }
    }
    const Var windows = reshape(stack(shifted, 2), {batch, weight.shape()[1], side * side});
    const Var y = matmul(x.tape().parameter(weight), windows) +
                  reshape(x.tape().parameter(bias), {outputs, 1});
    return reshape(y, {batch, outputs, side, side});
  }

  int kernel;
};

struct Pool : Module {
  Var forward(Var x) const override {
    const int batch = x.shape()[0], channels = x.shape()[1], half = x.shape()[2] / 2;
    const Var even = slice(slice(x, 2, 0, 2 * half), 3, 0, 2 * half);
    const Var windows = reshape(even, {batch * channels * half, 2, half, 2});
    return reshape(max(max(windows, 3), 1), {batch, channels, half, half});
  }
};

struct Lstm : Module {
  Lstm(int width, Random& random)
      : from_input(width, 4 * width, random), from_hidden(width, 4 * width, random) {}

  Var forward(Var x) const override {
    const int batch = x.shape()[0], width = x.shape()[2];
    const Var fed = from_input(x);
    Var hidden = x.tape().constant(Tensor::zeros({batch, width}));
    Var memory = hidden;
    std::vector<Var> outputs;
    for (int t = 0; t < x.shape()[1]; ++t) {
      const Var gates = reshape(slice(fed, 1, t, t + 1), {batch, 4 * width}) + from_hidden(hidden);
      const auto gate = [&](int i) { return slice(gates, 1, i * width, (i + 1) * width); };
      memory = sigmoid(gate(1)) * memory + sigmoid(gate(0)) * tanh(gate(2));
      hidden = sigmoid(gate(3)) * tanh(memory);
      outputs.push_back(hidden);
    }
    return stack(outputs, 1);
  }

  void visit(Visitor& visitor) override {
    visitor.child("from_input", from_input);
    visitor.child("from_hidden", from_hidden);
  }

  Linear from_input, from_hidden;
};

}  // namespace tapewalk::composed
