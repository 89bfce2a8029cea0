#include "autograd/speed/trace.hpp"

#include "autograd/custom.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// Runs f through a trace on five inputs, expects what a plain tape gives, and counts f's calls.
int calls_in_trace(const Shape& shape, const std::function<Var(Var)>& f, bool may_repeat = true) {
  Random random(0);
  Tensor input = Tensor::zeros(shape);
  Trace trace(may_repeat);
  int calls = 0;
  for (int i = 0; i < 5; ++i) {
    for (Real& number : input) number = (i % 2 == 0 ? 1 : -1) * random.uniform(0.5, 1);
    const std::span<const Real> result = trace([&](Tape& /*tape*/) {
      ++calls;
      return f(trace.input(input));
    });
    Tape tape;
    const Var expected = f(tape.constant(input));
    expect_close(Tensor(expected.shape(), result), expected.tensor());
  }
  return calls;
}

TEST(Trace, RunsOnlyTheLoopsOfALayerOfAnyShape) {
  Random random(1);
  for (const int rows : {1, 2, 3, 20}) {
    for (const int width : {1, 2, 3, 4, 5, 50, 137}) {
      const Parameter w(Tensor::normal({width, 7}, random)), b(Tensor::normal({width}, random));
      const auto layer = [&](Var x) {
        Tape& tape = x.tape();
        const Var y =
            linear(x - tape.constant(Tensor::arange(7)) / 7, tape.parameter(w), tape.parameter(b));
        const auto cube = [](Real v) { return v * v * v; };
        return linear(elementwise("cube", tanh(y), cube, cube), reshape(y, {rows, width})) / width;
      };
      EXPECT_EQ(calls_in_trace({rows, 7}, layer), 1) << rows << " by " << width;
    }
  }
}

TEST(Trace, WeightsThatAreComputedAreReadAnew) {
  const auto layer = [](Var x) { return linear(x, x, x.tape().constant(Tensor::ones({6}))); };
  EXPECT_EQ(calls_in_trace({6, 3}, layer), 1);
}

TEST(Trace, APassThatMayNotBeRepeatedIsRunOnceEachTime) {
  EXPECT_EQ(calls_in_trace(
                {1}, [](Var x) { return x.item() > 0 ? x * 2 : exp(x); }, false),
            5);
}

TEST(Trace, AnOpThatLooksAtItsNumbersIsRunInFull) {
  EXPECT_GE(calls_in_trace({1}, [](Var x) { return sin(x); }), 5);
}

TEST(Trace, FollowsChoicesSlicesAndFormulas) {
  EXPECT_EQ(calls_in_trace({}, [](Var x) { return where(x > 0, exp(x), x); }), 1);
  const auto twice_broadcast = [](Var x) { return x + x.tape().constant(Tensor::ones({2, 3, 4})); };
  EXPECT_EQ(calls_in_trace({3, 1}, twice_broadcast), 1);
  const auto cell = [](Var x) {
    const auto both = [](auto a, auto b, auto c) { return std::pair(a * b, tanh(c)); };
    const auto [first, second] = formula("both", both, Chunks<2>{x}, slice(x, 1, 1, 33));
    return transpose(broadcast_to(concat({second, first}, 1), {2, x.shape()[0], 64}));
  };
  for (const int rows : {1, 3, 50}) EXPECT_EQ(calls_in_trace({rows, 64}, cell), 1) << rows;
}

TEST(Trace, APassWithALoopThatItWasNotGivenIsRunInFull) {
  EXPECT_GE(calls_in_trace({2, 3}, [](Var x) { return softmax(x); }), 5);
  EXPECT_GE(calls_in_trace({2, 3}, [](Var x) { return pad(x, 1, 2, 2); }), 5);
  const auto through_a_local = [](Var x) {
    const std::vector<Real> factors{2};
    const auto scale = [&](Real v) { return v * factors[0]; };
    return elementwise("scale", x, scale, [](Real /*v*/) { return 2; });
  };
  EXPECT_GE(calls_in_trace({2, 3}, through_a_local), 5);
}

TEST(Trace, FollowsAnInputThatChangesItsSize) {
  Trace trace(true);
  Tensor input = Tensor::vector({1, 2, 3});
  const auto doubled = [&](Tape& /*tape*/) { return trace.input(input) * 2; };
  EXPECT_THAT(Tensor({3}, trace(doubled)), ElementsAre(2, 4, 6));
  input.resize({2});
  EXPECT_THAT(Tensor({2}, trace(doubled)), ElementsAre(2, 4));
}

TEST(Trace, ForgetsOnRequest) {
  Trace trace(true);
  Real number = 1;
  const auto doubled = [&](Tape& tape) { return tape.constant(number) * 2; };
  EXPECT_EQ(trace(doubled)[0], 2);
  number = 3;
  trace.forget();
  EXPECT_EQ(trace(doubled)[0], 6);
}

}  // namespace
}  // namespace tapewalk
