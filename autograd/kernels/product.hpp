#pragma once

// kernels::matmul with more to it: an activation on the way out, or a product made ready to repeat.

#include "autograd/kernels/kernels.hpp"

namespace tapewalk::kernels {

// What is done to each sum before it is stored: a ReLU, or a multiplication by the slope that an
// activation had where its result was y.
enum class Epilogue { none, relu, relu_slope, tanh_slope };

// c = epilogue(start + a b)
struct Product {
  Matrix a, b;
  Rows<const Real> start;
  Rows<Real> c;
  Epilogue epilogue = Epilogue::none;
  const Real* y = nullptr;  // For a slope. It is laid out as c is.

  // The product that gives this part of c.
  Product part(int top, int left, int height, int width) const {
    return {a.part(top, 0, height, a.columns),
            b.part(0, left, b.rows, width),
            {start.data == nullptr ? nullptr : start[top] + left, start.step},
            {c[top] + left, c.step},
            epilogue,
            y == nullptr ? nullptr : y + top * c.step + left};
  }
};

void matmul(const Product& product);

// y = x weights^T + bias, made ready to be run many times on new numbers in x: its loop is chosen
// once, and the weights are copied into `room` as that loop reads them. x and y have no gaps.
class PreparedProduct {
 public:
  using Loop = void (*)(const Product&);

  PreparedProduct(const Matrix& x, const Matrix& weights, const Real* bias, Real* y, Real* room);
  static int room_for(const Matrix& weights) { return weights.columns * padded(weights.rows); }
  void operator()() const { loop_(product_); }

 private:
  static int padded(int length) { return (length + 15) / 16 * 16; }

  Product product_;
  Loop loop_;
};

}  // namespace tapewalk::kernels
