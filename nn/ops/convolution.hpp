#pragma once

// Ops that slide a window over images [batch, channels, height, width].

#include "autograd/ops/ops.hpp"

namespace tapewalk {

// A window's size, and how far it moves at each step.
struct Window {
  int height, width, stride = 1;

  // The shape [batch, channels, rows, columns] of the places that it takes in some images.
  Shape places_in(const char* op, const Shape& images) const;
};

// Images with a border of `value` on all four sides.
Var pad_images(Var images, Integer padding, Real value = 0);

// What the window sees at each place, as a column: [batch, channels * window's size, places].
Var unfold(Var images, Window window);

// With weight [outputs, channels, height, width] and bias [outputs], as PyTorch's conv2d.
Var conv2d(Var images, Var weight, Var bias, Integer stride = 1);

}  // namespace tapewalk
