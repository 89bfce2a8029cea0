// What a backward pass costs, and that saving on it changes no number.

#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// The bytes that derivatives up to the third take, through a slice at each of `steps` steps.
std::size_t bytes_for_slices(int steps) {
  Tape tape;
  const Var x = tape.variable(Tensor::full({2, steps, 16}, 2));
  Var y = tape.constant(0);
  for (int t = 0; t < steps; ++t) y += sum(pow(slice(x, 1, t, t + 1), 3));
  for (const Real expected : {12, 12, 6}) {
    const Var gradient = tape.backward(y)[x];
    EXPECT_EQ(gradient.tensor(), Tensor::full(x.shape(), expected));
    y = sum(gradient);
  }
  return tape.bytes_held();
}

TEST(Memory, IsLinearInTheNumberOfSlicesToAnyOrder) {
  EXPECT_LE(bytes_for_slices(1600), 8 * bytes_for_slices(400));
}

TEST(Memory, ALookUpCostsItsRowsAndNotTheTable) {
  const Parameter table(Tensor::ones({2000, 64}));
  Tape tape;
  Var y = tape.constant(0);
  for (int i = 0; i < 100; ++i) {
    y += sum(take(tape.parameter(table), tape.constant(Tensor::vector({7, Real(i)}))));
  }
  const Tensor gradient = tape.backward(y)[table].tensor();
  EXPECT_THAT((std::array{gradient(7, 0), gradient(99, 63), gradient(100, 0)}),
              ElementsAre(101, 1, 0));
  EXPECT_LT(tape.bytes_held(), 4 * sizeof(Real) * table.value().size());
}

// The mean of 40 equal uses has the derivatives of one.
TEST(Memory, AWeightThatIsUsedOftenHasItsGradientAddedInPlace) {
  const std::vector<Var (*)(Var, Var)> uses{
      [](Var x, Var w) { return matmul(x, w); }, [](Var x, Var w) { return linear(x, w); },
      [](Var x, Var w) { return linear(x, w, x.tape().constant(Tensor::zeros({128}))); }};
  Random random(0);
  const Tensor inputs = Tensor::normal({2, 128}, random),
               weights = Tensor::normal({128, 128}, random);
  for (const auto use : uses) {
    const auto derivatives = [&](int times) {
      Tape tape;
      const Var x = tape.variable(inputs), w = tape.variable(weights);
      Var loss = tape.constant(0);
      for (int i = 0; i < times; ++i) loss += sum(sin(use(x, w) / 10)) / times;
      const Var slope = tape.backward(loss)[w];
      EXPECT_LT(tape.bytes_held(), 30 * sizeof(Real) * w.size());
      return std::pair(slope.tensor(), tape.backward(sum(slope * w))[x].tensor());
    };
    const auto once = derivatives(1), often = derivatives(40);
    expect_close(often.first, once.first);
    expect_close(often.second, once.second, 1e-4);
  }
}

// x + y hands one gradient to both, and a slice of x must not then add to y's.
TEST(Memory, APartIsNeverAddedToAGradientThatOthersRead) {
  Tape tape;
  const Var x = tape.variable(Tensor::ones({2}));
  const Var y = tape.variable(Tensor::ones({2}));
  const Var first = slice(x, 0, 0, 1);
  const Var both = x + y;
  const Gradients gradients = tape.backward(10 * sum(first) + sum(slice(both, 0, 0, 1)));
  EXPECT_THAT(gradients[x].tensor(), ElementsAre(11, 0));
  EXPECT_THAT(gradients[y].tensor(), ElementsAre(1, 0));
  EXPECT_THAT(gradients[both].tensor(), ElementsAre(1, 0));
}

TEST(Wanted, AJacobianComputesNoWeightsGradient) {
  Parameter w(Tensor::eye(256));
  Tape tape;
  const Var x = tape.variable(Tensor::ones({1, 256}));
  const Var y = linear(3 * x, tape.parameter(w));
  for (int row = 0; row < 256; ++row) {
    ASSERT_EQ(tape.backward(slice(y, 1, row, row + 1), {x})[x].values()[row], 3);
  }
  EXPECT_LT(tape.bytes_held(), 16 * sizeof(Real) * w.value().size());

  const Gradients of_x = tape.backward(sum(y), {x});
  EXPECT_FALSE(of_x.find(w));
  EXPECT_THAT(error_of([&] { of_x[w]; }), HasSubstr("some gradients only"));
  const Gradients of_w = tape.backward(sum(y), {{"w", &w}});
  EXPECT_EQ(of_w[w].values()[1], 3);
  EXPECT_FALSE(of_w.find(x));
}

TEST(Wanted, AGradientGoesOnThroughAnotherThatIsWanted) {
  Tape tape;
  const Var x = tape.variable(2);
  const Var inner = x * x;
  const Gradients gradients = tape.backward(inner * x, {x, inner});
  EXPECT_EQ(gradients[inner].item(), 2);
  EXPECT_EQ(gradients[x].item(), 12);
  EXPECT_EQ(tape.backward(gradients[x], {x})[x].item(), 12);
}

TEST(Wanted, AParameterThatChangedBetweenUsesGetsBothGradients) {
  Parameter w(Tensor::ones({}));
  Tape tape;
  const Var first = 2 * tape.parameter(w);
  w.edit()[0] = 5;
  EXPECT_EQ(tape.backward(first + 3 * tape.parameter(w))[w].item(), 5);
}

TEST(ForwardOnly, GivesTheSameNumbersAndNeedsNoGradient) {
  const Parameter w(Tensor::full({}, 2));
  Tape tape;
  tape.forward_only();
  const Var y = exp(tape.parameter(w) * tape.variable(0));
  EXPECT_EQ(y.item(), 1);
  EXPECT_FALSE(tape.node(y).needs_gradient);
  EXPECT_THAT(error_of([&] { tape.backward(y); }), HasSubstr("forward_only"));
  tape.forward_only(false);
  EXPECT_EQ(tape.backward(y * tape.parameter(w))[w].item(), 1);
}

TEST(Memory, AnInnerGradientOutlastsTheOptimizersStep) {
  Parameter w(Tensor::full({512}, 2));
  Tape tape;
  const Var inner = 3 * tape.variable(Tensor::ones({512, 512}));
  const Gradients gradients = tape.backward(sum(inner * tape.parameter(w)));
  w.edit()[0] = 1;
  EXPECT_EQ(gradients[inner].tensor(), Tensor::full({512, 512}, 2));
}

TEST(Rules, MustCaptureByValue) {
  const Var x;
  const auto by_reference = [&](const Backward& back) { return back.gradient * x; };
  const auto by_value = [=](const Backward& back) { return back.gradient * x; };
  EXPECT_FALSE(CapturesByValue<decltype(by_reference)>);
  EXPECT_TRUE(CapturesByValue<decltype(by_value)>);
}

}  // namespace
}  // namespace tapewalk
