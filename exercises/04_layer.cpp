// Exercise 4, after lesson 3. Finish this layer, which gives x where x > 0 and slope * x elsewhere,
// with a learned slope for each feature. It needs more than forward().

#include "exercises/checks.hpp"

using namespace tapewalk;
using namespace tapewalk::exercises;

struct LeakyUnit : Module {
  explicit LeakyUnit(int features) : slope(Tensor::full({features}, 0.25)) {}

  Var forward(Var x) const override { gap(); }

  Parameter slope;
};

std::unique_ptr<Module> make_layer(int features) { return std::make_unique<LeakyUnit>(features); }

int main() {
  return grade([] { check_layer(make_layer); });
}
