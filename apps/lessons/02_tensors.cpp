// Lesson 2: tensors, broadcasting, derivative rules, and how to check a gradient.

#include "apps/lessons/lesson.hpp"

using namespace tapewalk;

// How far (tanh(x + h) - tanh(x - h)) / 2h is from the tape's slope, at most, for each step h.
Curve finite_difference_errors() {
  Random random(0);
  Tape tape;
  const Var x = tape.variable(Tensor::normal({100}, random));
  const Var slope = tape.backward(sum(tanh(x)))[x];
  Curve errors;
  for (int quarter = -28; quarter <= 0; ++quarter) {
    const Real h = std::pow(10, quarter / 4.0);
    const Var difference = (tanh(x + h) - tanh(x - h)) / (2 * h);
    errors.x.push_back(quarter / 4.0);
    errors.y.push_back(max(abs(difference - slope)).item());
  }
  return errors;
}

int main(int argc, char** argv) {
  Lesson lesson(argc, argv);
  Tape tape;

  // The row is used once for each row of the matrix, so its gradient is a sum over those.
  const Var matrix = tape.variable(Tensor({2, 3}, {1, 2, 3, 4, 5, 6}));
  const Var row = tape.variable(Tensor::vector({10, 20, 30}));
  const Gradients gradients = tape.backward(sum(matrix * row));
  fmt::print("matrix * row =\n{}\ngradient of the row: {}\n", matrix * row, gradients[row]);
  lesson.claim(gradients[row].tensor() == sum(matrix, 0).tensor(), "it is the column sums");

  bool refused = false;
  try {
    reshape(row, {3, 1}) * row;
  } catch (const Error& error) {
    fmt::print("\n{}\n", error.what());
    refused = true;
  }
  lesson.claim(refused, "a column times a row is refused");

  Random random(0);
  const std::vector inputs{Tensor::normal({2, 3}, random), Tensor::normal({3, 4}, random)};
  const auto sound = [](const std::vector<Var>& x) { return tanh(matmul(x[0], x[1])); };
  const auto broken = [](const std::vector<Var>& x) { return x[0] * detach(x[0]); };
  fmt::print("\n{}\n", check_gradients(broken, inputs).message());
  lesson.claim(!check_gradients(broken, inputs), "the check finds a gradient that lost a path");
  lesson.claim(bool(check_gradients(sound, inputs)), "and passes a sound one");

  lesson.save("finite-differences.svg", LineChart{"The error of a finite difference",
                                                  "log10 of the step h",
                                                  "largest error",
                                                  {finite_difference_errors()},
                                                  Scale::logarithmic}
                                            .to_svg());
  return lesson.status();
}
