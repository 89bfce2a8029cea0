#include <numbers>

#include "tests/autograd/op_table.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

class Op : public testing::TestWithParam<OpCase> {
 protected:
  Verdict check(const Shape& shape, int order) {
    const auto f = [](const std::vector<Var>& x) { return GetParam().apply(x[0], x[1]); };
    return check_gradients(
        f, {Tensor::uniform(shape, -1.5, 1.5, random_), Tensor::uniform(shape, -1.5, 1.5, random_)},
        order);
  }
  Random random_{7};
};

TEST_P(Op, MatchesPyTorch) {
  const Json file = read_json("pytorch.json");
  expect_as_pytorch(file, file.at("ops").at(GetParam().name), GetParam().apply);
}

TEST_P(Op, HasRightDerivativesOnAllKindsOfShape) {
  std::vector<Shape> shapes{{1, 1}, {1, 17}, {19, 1}, {2, 33}, {2, 1, 3, 2}};
  for (int i = 0; i < 4; ++i) {
    shapes.push_back({1 + random_.below(3), 1 + random_.below(3), 1 + random_.below(5)});
  }
  if (GetParam().takes_empty) shapes.insert(shapes.end(), {{0, 3}, {3, 0}, {2, 0, 2}});
  for (const Shape& shape : shapes) EXPECT_EQ(check(shape, 2).message(), "ok") << shape.to_string();
}

TEST_P(Op, HasRightThirdDerivatives) { EXPECT_EQ(check({2, 2}, 3).message(), "ok"); }

INSTANTIATE_TEST_SUITE_P(All, Op, testing::ValuesIn(op_table),
                         [](const auto& row) { return row.param.name; });

TEST(Matmul, OfOneMatrixAndABatchIsThatOfEach) {
  Random random(0);
  const Tensor a = Tensor::normal({2, 3}, random), b = Tensor::normal({2, 2, 3, 2}, random);
  const auto f = [](const std::vector<Var>& x) { return matmul(x[0], x[1]); };
  EXPECT_EQ(check_gradients(f, {a, b}, 3).message(), "ok");
  Tape tape;
  const Var copies = broadcast_to(tape.constant(a), {2, 2, 2, 3}), batch = tape.constant(b);
  expect_close(f({tape.constant(a), batch}).tensor(), f({copies, batch}).tensor());
}

TEST(Broadcasting, NeverRepeatsBothOperands) {
  Tape tape;
  const Var column = tape.constant(Tensor({2, 1}, {-1, -2}));
  const Var row = tape.constant(Tensor::vector({1, -1}));
  EXPECT_THAT(error_of([&] { column* row; }),
              AllOf(HasSubstr("[2,1]"), HasSubstr("[2]"), HasSubstr("broadcast_to")));
  EXPECT_THAT((broadcast_to(column, {2, 2}) * row).tensor(), ElementsAre(-1, 1, -2, 2));
}

// f and g give the same values, and the same gradients for both inputs.
void expect_alike(const std::function<Var(Var, Var)>& f, const std::function<Var(Var, Var)>& g,
                  const Tensor& first, const Tensor& second) {
  SCOPED_TRACE(first.shape().to_string() + " and " + second.shape().to_string());
  Tape tape;
  const Var a = tape.variable(first);
  const Var b = tape.variable(second);
  expect_close(f(a, b).tensor(), g(a, b).tensor());
  const Gradients of_f = tape.backward(sum(sin(f(a, b))));
  const Gradients of_g = tape.backward(sum(sin(g(a, b))));
  for (const Var x : {a, b}) expect_close(of_f[x].tensor(), of_g[x].tensor(), 1e-3);
}

TEST(Broadcasting, InTheKernelIsTheSameAsWrittenOut) {
  Random random(0);
  const auto direct = [](Var a, Var b) { return (a - b) * (b / a); };
  const auto written_out = [&](Var a, Var b) { return direct(a, broadcast_to(b, a.shape())); };
  for (const Shape& shape : {Shape{2, 3, 4}, {700, 1, 3}, {3, 70, 5}, {2, 9, 130}, {0, 2, 3}}) {
    for (int stretched = 0; stretched < 8; ++stretched) {
      Shape shorter = shape;
      for (int axis = 0; axis < 3; ++axis) {
        if ((stretched >> axis) % 2 == 1) shorter = shorter.with(axis, 1);
      }
      expect_alike(direct, written_out, Tensor::uniform(shape, 1, 2, random),
                   Tensor::uniform(shorter, 1, 2, random));
    }
  }
}

TEST(Ops, FusedOnesAreTheSameAsComposed) {
  Random random(0);
  for (const Shape& shape : {Shape{1, 1}, {1100, 2}, {90, 37}, {3, 2500}}) {
    const Tensor x = Tensor::normal(shape, random);
    const Tensor y = Tensor::normal(shape, random);
    for (const int axis : {0, 1}) {
      const auto composed = [=](Var a, Var /*b*/) { return a - logsumexp(a, axis, keepdims); };
      expect_alike([=](Var a, Var /*b*/) { return log_softmax(a, axis); }, composed, x, y);
      expect_alike([=](Var a, Var b) { return b * softmax(a, axis); },
                   [=](Var a, Var b) { return b * exp(composed(a, b)); }, x, y);
    }
    expect_alike([](Var a, Var b) { return b * gelu(a); },
                 [](Var a, Var b) { return b * a * (1 + erf(a / std::numbers::sqrt2)) / 2; }, x, y);
  }
}

TEST(Ops, ErrorsNameTheShapes) {
  Tape tape;
  const Var x = tape.constant(Tensor::ones({2, 3}));
  const Var y = tape.constant(Tensor::ones({4}));
  EXPECT_THAT(error_of([&] { x + y; }), HasSubstr("add: shapes [2,3] and [4]"));
  EXPECT_THAT(error_of([&] { matmul(x, x); }), HasSubstr("[2,3] times [2,3]"));
  EXPECT_THAT(error_of([&] { linear(x, x, y); }), HasSubstr("[2,3], [2,3] and [4]"));
  EXPECT_THAT(error_of([&] { reshape(x, {5}); }), HasSubstr("[5]"));
  EXPECT_THAT(error_of([&] { sum(x, 2); }), HasSubstr("no axis 2"));
  EXPECT_THAT(error_of([&] { slice(x, 0, 1, 3); }), HasSubstr("1 to 3"));
  EXPECT_THAT(error_of([&] { concat({x, y}); }), HasSubstr("[4]"));
  EXPECT_THAT(error_of([&] { take(x, y * 2); }), HasSubstr("index 2"));
  EXPECT_THAT(error_of([&] { take(x, y / 2); }), HasSubstr("index 0.5"));
  EXPECT_THAT(error_of([&] { Tensor::zeros({100'000, 100'000}); }), HasSubstr("limit"));
  EXPECT_THAT(error_of([&] { Tensor::zeros({0, 100'000, 100'000}); }), HasSubstr("limit"));
}

TEST(Ops, GatheringTwiceAddsTheGradients) {
  Tape tape;
  const Var x = tape.variable(Tensor::vector({5, 6}));
  const Var picked = gather(x, 0, tape.constant(Tensor::zeros({2})));
  const Var upstream = tape.constant(Tensor::vector({0.2, 0.3}));
  EXPECT_THAT(tape.backward(sum(picked * upstream))[x].tensor(), are_near({0.5, 0}));
}

TEST(Ops, DetachStopsTheGradient) {
  Tape tape;
  const Var x = tape.variable(3);
  EXPECT_EQ(tape.backward(x * detach(x))[x].item(), 3);
}

TEST(Ops, TiesShareTheGradient) {
  Tape tape;
  const Var x = tape.variable(Tensor::vector({2, 2, 1}));
  EXPECT_THAT(tape.backward(max(x))[x].tensor(), ElementsAre(0.5, 0.5, 0));
  EXPECT_THAT(tape.backward(sum(minimum(x, 2)))[x].tensor(), ElementsAre(0.5, 0.5, 1));
}

TEST(FloatingPoint, LogSoftmaxOfHugeLogits) {
  Tape tape;
  EXPECT_THAT(log_softmax(tape.constant(Tensor::vector({1e8, 1e8}))).tensor(),
              are_near({-0.693147, -0.693147}));
  EXPECT_EQ(logsumexp(tape.constant(Tensor::full({2}, -infinity))).item(), -infinity);
}

TEST(FloatingPoint, TanhSaturates) {
  Tape tape;
  const Var x = tape.variable(Tensor::vector({1000, -1000}));
  EXPECT_THAT(tanh(x).tensor(), ElementsAre(1, -1));
  EXPECT_THAT(tape.backward(sum(tanh(x)))[x].tensor(), ElementsAre(0, 0));
  EXPECT_TRUE(std::isnan(tanh(tape.constant(NAN)).item()));
}

TEST(FloatingPoint, WhereIgnoresWhatItDoesNotChoose) {
  Tape tape;
  const Var x = tape.constant(Tensor::vector({1, 0}));
  EXPECT_THAT(where(x, 1 / x, x).tensor(), ElementsAre(1, 0));
}

TEST(FloatingPoint, PowersOfZeroAndOfNegatives) {
  Tape tape;
  const Var x = tape.variable(Tensor::vector({0, -3}));
  EXPECT_THAT(pow(x, 2).tensor(), ElementsAre(0, 9));
  EXPECT_THAT(tape.backward(sum(pow(x, 0) + pow(x, 1)))[x].tensor(), ElementsAre(1, 1));
}

}  // namespace
}  // namespace tapewalk
