// A formula against the same lambda on Vars, which is plain ops.

#include "base/parallel.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// Both give the same values, and the same gradients for every input.
void expect_as_ops(const VarFunction& fused, const VarFunction& plain,
                   const std::vector<Tensor>& inputs, double tolerance = 1e-5) {
  Tape tape;
  tape.arena.starts_as_nan = true;
  std::vector<Var> x;
  x.reserve(inputs.size());
  for (const Tensor& input : inputs) x.push_back(tape.variable(input));
  expect_close(fused(x).tensor(), plain(x).tensor());
  const Gradients of_fused = tape.backward(sum(sin(fused(x))));
  const Gradients of_plain = tape.backward(sum(sin(plain(x))));
  for (const Var each : x) {
    expect_close(of_fused[each].tensor(), of_plain[each].tensor(), tolerance);
  }
}

TEST(Formula, HasEveryFunctionOfAVarWithTheSameSlopesAtItsCorners) {
  const auto all = [](auto a, auto b) {
    auto c = a;
    c += b, c *= a, c -= 2, c /= 3 + b * b;
    return std::array{c - -b,
                      square(a) * exp(b),
                      log(a + 3) * sqrt(b + 3),
                      pow(a + 2, b) + pow(b, 3),
                      sin(a) * cos(b),
                      tanh(a) * sigmoid(b),
                      softplus(a) * erf(b) + gelu(a),
                      (a > b) + 2 * (a >= b) + 4 * (a < 0) + 8 * (1 <= b) + equal(a, b) * detach(a),
                      where(a, b, 2) + where(b > 0, 1, a),
                      relu(a) + 2 * abs(b),
                      minimum(a, b) + 2 * maximum(a, 1),
                      clamp(a, -1, 1),
                      sqrt(relu(a)),
                      where(a > 0, log(a), 0)};
  };
  Tensor a = Tensor::zeros({7, 7}), b = a;
  for (int i = 0; i < 7; ++i) {
    for (int j = 0; j < 7; ++j) a(i, j) = b(j, i) = (i - 3) / 2.0;
  }
  for (int r = 0; r < 14; ++r) {
    SCOPED_TRACE(r);
    expect_as_ops([&](const std::vector<Var>& x) { return formula("all", all, x[0], x[1])[r]; },
                  [&](const std::vector<Var>& x) { return all(x[0], x[1])[r]; }, {a, b});
  }
}

constexpr auto mix = [](auto a, auto b, auto c, auto d) {
  return std::pair(tanh(a * c) + b * d, a * b - d);
};

Var mixed(const std::vector<Var>& x) {
  const auto [first, second] = formula("mix", mix, Chunks<2>{x[0]}, x[1], x[2]);
  return first * second;
}

Var mixed_by_ops(const std::vector<Var>& x) {
  const int half = x[0].shape()[-1] / 2;
  const auto [first, second] =
      mix(slice(x[0], -1, 0, half), slice(x[0], -1, half, 2 * half), x[1], x[2]);
  return first * second;
}

TEST(Formula, BroadcastsAlongAnyAxesAtAnySize) {
  Random random(0);
  for (const Shape& shape : {Shape{2, 3, 4},
                             {700, 2, 1},
                             {3, 70, 5},
                             {9, 5, 48},
                             {150, 2, 33},
                             {2, 2, 2100},
                             {0, 2, 3}}) {
    for (int repeated = 0; repeated < 8; ++repeated) {
      Shape shorter = shape;
      for (int axis = 0; axis < 3; ++axis) {
        if ((repeated >> axis) % 2 == 1) shorter = shorter.with(axis, 1);
      }
      SCOPED_TRACE(shape.to_string() + shorter.to_string());
      const auto halves = [&](const Shape& of) {
        return Tensor::normal(of.with(2, 2 * of[2]), random);
      };
      const Tensor whole = Tensor::normal(shape, random), part = Tensor::normal(shorter, random);
      expect_as_ops(mixed, mixed_by_ops, {halves(shape), part, Tensor::full({}, 0.5)}, 2e-3);
      expect_as_ops(mixed, mixed_by_ops, {halves(shorter), whole, whole}, 2e-3);
    }
  }
}

TEST(Formula, HasRightDerivativesToTheThirdOrder) {
  Random random(0);
  const auto draw = [&](const Shape& shape) { return Tensor::uniform(shape, -1, 1, random); };
  EXPECT_EQ(check_gradients(mixed, {draw({2, 4}), draw({2}), draw({2, 1})}, 3).message(), "ok");
  const auto twice = [](const std::vector<Var>& x) { return mixed({x[0], x[1], x[1]}); };
  EXPECT_EQ(check_gradients(twice, {draw({2, 4}), draw({2})}, 2).message(), "ok");
}

TEST(Formula, GivesOnlyTheGradientsThatAreAskedFor) {
  Tape tape;
  const Var a = tape.variable(2), b = tape.variable(3);
  const Var x = tape.constant(Tensor::vector({1, 4}));
  const Real scale = 10;
  const auto f = [=](auto u, auto v, auto w) { return std::pair(scale * u * v * w, log(v - 3)); };
  const auto [product, unused] = formula("f", f, x, a, b);
  EXPECT_EQ(tape.backward(sum(product))[a].item(), 150);
  const Gradients of_b = tape.backward(sum(product), {b});
  EXPECT_EQ(of_b[b].item(), 100);
  EXPECT_FALSE(of_b.find(a));
}

TEST(Formula, ThreadsChangeNoBit) {
  Random random(0);
  const Tensor whole = Tensor::normal({901, 150}, random), row = Tensor::normal({75}, random);
  const auto gradients_with = [&](int threads, bool sums) {
    std::vector<Tensor> all;
    with_threads(threads, [&] {
      Tape tape;
      const Var x = tape.variable(whole), y = sums ? tape.variable(row) : tape.constant(row);
      const Gradients gradients = tape.backward(sum(sin(mixed({x, y, y}))));
      all = {gradients[x].tensor(), gradients[sums ? y : x].tensor()};
    });
    return all;
  };
  for (const bool sums : {false, true}) {
    EXPECT_TRUE(gradients_with(1, sums) == gradients_with(2, sums));
  }
}

TEST(Formula, RefusesShapesThatDoNotFit) {
  Tape tape, other;
  const auto ones = [&](const Shape& shape) { return tape.constant(Tensor::ones(shape)); };
  EXPECT_THAT(error_of([&] {
                mixed({ones({2, 5}), ones({}), ones({})});
              }),
              HasSubstr("mix: the last axis of [2,5] cannot be cut into 2"));
  EXPECT_THAT(error_of([&] {
                mixed({ones({2, 4}), ones({3}), ones({})});
              }),
              AllOf(HasSubstr("mix"), HasSubstr("[2,2]"), HasSubstr("[3]")));
  EXPECT_THAT(error_of([&] { mixed({ones({3, 2}), ones({3}), ones({})}); }), HasSubstr("both"));
  EXPECT_EQ(mixed({ones({3, 2}), ones({3}), ones({3, 3})}).shape(), Shape(3, 3));
  EXPECT_THAT(error_of([&] {
                mixed({ones({2}), other.constant(1), ones({})});
              }),
              HasSubstr("another tape"));
}

}  // namespace
}  // namespace tapewalk
