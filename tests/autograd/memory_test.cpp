// What a backward pass costs, and that saving on it changes no number.

#include "autograd/autograd.hpp"
#include "tests/support.hpp"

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

TEST(ForwardOnly, GivesTheSameNumbersAndKeepsNoRule) {
  const Parameter w(Tensor::full({}, 2));
  Tape tape;
  tape.forward_only();
  const Var y = exp(tape.parameter(w) * tape.variable(0));
  EXPECT_EQ(y.item(), 1);
  EXPECT_TRUE(tape.node(y).rule == nullptr && tape.node(y).inputs.empty());
  EXPECT_THAT(error_of([&] { tape.backward(y); }), HasSubstr("forward_only"));
  tape.forward_only(false);
  EXPECT_EQ(tape.backward(y * tape.parameter(w))[w].item(), 1);
}

// Large enough to recycle, with views, parts, shared gradients and a fused op.
struct Deep {
  Deep() {
    Random random(0);
    x = tape.variable(Tensor::normal({64, 64}, random));
    Var y = x;
    for (int i = 0; i < 30; ++i) {
      const Var halves = concat({slice(y, 1, 32, 64), slice(y, 1, 0, 32)}, 1);
      y = y + reshape(tanh(reshape(halves * tape.parameter(w), {-1})), {64, 64}) * softmax(y);
      if (i == 15) middle = y;
    }
    loss = sum(square(y));
  }

  Gradients keeping_all() const {
    Sweep sweep(loss);
    while (sweep.step()) {
    }
    return sweep.gradients();
  }

  Parameter w{Tensor::full({64}, 0.5)};
  Tape tape;
  Var x, middle, loss;
};

TEST(Recycling, ChangesNoGradientOfAnyOrderOrDepth) {
  Deep recycled;
  Deep kept;
  const Gradients first = recycled.tape.backward(recycled.loss);
  const Gradients expected = kept.keeping_all();
  EXPECT_EQ(first[recycled.x].tensor(), expected[kept.x].tensor());
  EXPECT_EQ(first[recycled.w].tensor(), expected[kept.w].tensor());
  EXPECT_LT(recycled.tape.bytes_held(), kept.tape.bytes_held());
  EXPECT_EQ(recycled.tape.node(first[recycled.middle]).storage, NodeStorage::recycled);

  recycled.loss = sum(square(first[recycled.x]));
  kept.loss = sum(square(expected[kept.x]));
  const Gradients second = recycled.tape.backward(recycled.loss);
  const Gradients second_expected = kept.keeping_all();
  EXPECT_EQ(second[recycled.x].tensor(), second_expected[kept.x].tensor());
  EXPECT_EQ(second[recycled.middle].tensor(), second_expected[kept.middle].tensor());
  EXPECT_EQ(first[recycled.middle].tensor(), expected[kept.middle].tensor());
}

TEST(Recycling, KeepsWhatWasAskedForPastAStep) {
  Deep deep;
  const Gradients all = deep.tape.backward(deep.loss);
  const Gradients named = deep.tape.backward(deep.loss, {deep.x, deep.middle});
  const Tensor expected = deep.keeping_all()[deep.middle].tensor();
  deep.w.edit()[0] = 1;
  EXPECT_EQ(named[deep.middle].tensor(), expected);
  EXPECT_THAT(error_of([&] { all[deep.middle].values(); }), HasSubstr("backward(loss, {x})"));
  EXPECT_EQ(all[deep.x].tensor(), named[deep.x].tensor());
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
