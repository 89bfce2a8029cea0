// Exercise 15, after lesson 15. A filter w [k] slides over a signal x [n], and gives
//   y[i] = sum_u w[u] x[i + u]   for i = 0, ..., n - k.
// From gradient = dL/dy, return {dL/dx, dL/dw}, with plain loops.

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

ConvolutionGradients convolution_rule(const Tensor& x, const Tensor& w, const Tensor& gradient) {
  gap();
}

int main() {
  return grade([] { check_convolution(convolution_rule); });
}
