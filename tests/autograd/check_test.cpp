#include "autograd/autograd.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

Var cube(Var input, Real factor) {
  return elementwise(
      "cube", input, [](Real x) { return x * x * x; }, [=](Real x) { return factor * x * x; });
}

TEST(Check, NamesTheInputTheIndexAndBothValues) {
  const auto f = [](const std::vector<Var>& x) { return x[0] + cube(x[1], 2); };
  EXPECT_THAT(check_gradients(f, {Tensor::ones({2}), Tensor::vector({0, 1})}).message(),
              testing::MatchesRegex(
                  "input 1, index \\[1\\]: backward gives .*, but finite differences give .*"));
}

TEST(Check, FindsAnErrorOfTwoPercent) {
  Random random(0);
  for (int trial = 0; trial < 50; ++trial) {
    const auto f = [](const std::vector<Var>& x) { return cube(x[0], 3.06); };
    EXPECT_FALSE(check_gradients(f, {Tensor::normal({10}, random)}));
  }
}

TEST(Check, RaisesNoFalseAlarmOnKinksScalesOrSteepness) {
  Random random(1);
  const auto f = [](const std::vector<Var>& x) {
    const Var hidden = relu(matmul(x[0], x[1]));
    return sum(log_softmax(hidden)) + sum(abs(x[0])) + sum(sin(30 * x[1])) / 30;
  };
  for (int trial = 0; trial < 200; ++trial) {
    const double scale = std::pow(10, random.uniform(-2, 1));
    Tensor a = Tensor::uniform({3, 4}, -scale, scale, random);
    a[0] = 0;
    EXPECT_EQ(check_gradients(f, {a, Tensor::normal({4, 5}, random)}).message(), "ok") << trial;
  }
}

TEST(Check, FindsAnUnwrittenElementAndAWrongShape) {
  const auto lazy = [](const std::vector<Var>& x) {
    return record(
        "lazy", {2}, {x[0]}, [](std::span<Real> y) { y[0] = 1; }, no_gradient);
  };
  EXPECT_THAT(check_gradients(lazy, {Tensor::ones({2})}).message(),
              HasSubstr("lazy (node 1) made NaN at index [1]"));
  const auto misshapen = [](const std::vector<Var>& x) {
    return record(
        "total", {}, {x[0]}, [](std::span<Real> y) { y[0] = 1; },
        [](const Backward& back) { return back.gradient; });
  };
  EXPECT_THAT(check_gradients(misshapen, {Tensor::ones({2})}).message(),
              HasSubstr("the rule of total"));
}

// A vectorized loop must give each element an array of its own.
TEST(Custom, AFunctionMayUseAnArray) {
  const auto multiple = [](Real v) {
    const std::array<Real, 4> multiples{v, 2 * v, 3 * v, 4 * v};
    return multiples[static_cast<int>(v) % 4];
  };
  Tensor numbers = Tensor::zeros({64});
  for (int i = 0; i < numbers.size(); ++i) numbers[i] = i;
  Tape tape;
  const Var y = elementwise("multiple", tape.constant(numbers), multiple, no_gradient);
  for (int i = 0; i < y.size(); ++i) EXPECT_EQ(y.values()[i], i * (i % 4 + 1));
}

TEST(Custom, ALoopIsFirstOrderOnly) {
  Tape tape;
  const Var x = tape.variable(2);
  const Var slope = tape.backward(cube(x, 3))[x];
  EXPECT_EQ(slope.item(), 12);
  EXPECT_THAT(error_of([&] { tape.backward(slope); }), HasSubstr("cube is first-order only"));
}

TEST(Custom, ADerivativeMadeOfOpsGoesToAnyOrder) {
  const auto f = [](const std::vector<Var>& inputs) {
    return elementwise(
        "cube", inputs[0], [](Real x) { return x * x * x; }, [](Var x) { return 3 * x * x; });
  };
  EXPECT_EQ(check_gradients(f, {Tensor::vector({0.5, -1})}, 3).message(), "ok");
}

}  // namespace
}  // namespace tapewalk
