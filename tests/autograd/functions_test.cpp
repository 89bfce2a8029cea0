// The elementwise ops against the C library, in double, over the whole number line.

#include <cmath>
#include <numbers>

#include "autograd/autograd.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

// Within a few roundings of the exact value, or of `floor` if that is larger.
bool is_accurate(Real actual, double exact, double floor = 0) {
  const Real expected = exact;
  if (!std::isfinite(expected)) {
    return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  }
  const double size = std::max<double>({std::abs(exact), floor, std::numeric_limits<Real>::min()});
  return std::abs(actual - exact) <= 8 * std::numeric_limits<Real>::epsilon() * size;
}

Tensor all_kinds_of_number() {
  std::vector<Real> numbers{0,    -0.0, 1,     -1,       1e-40,     1e-7, 8,   9,
                            -87,  88,   88.7,  89,       -100,      -104, 709, 710,
                            -750, 3e38, -3e38, infinity, -infinity, NAN};
  Random random(0);
  for (int i = 0; i < 1500; ++i) {
    numbers.push_back(random.uniform(-6, 6));
    numbers.push_back(std::pow(10, random.uniform(-12, 12)) * (i % 2 == 0 ? 1 : -1));
  }
  return Tensor::vector(numbers);
}

TEST(Functions, AreRightToAFewRoundings) {
  struct Twin {
    const char* name;
    Var (*op)(Var);
    double (*exact)(double);
    double floor = 0;
  };
  const std::vector<Twin> twins{
      {"abs", abs, std::abs},
      {"sqrt", sqrt, std::sqrt},
      {"exp", exp, std::exp},
      {"log", log, std::log},
      {"sin", sin, std::sin, 0.1},
      {"cos", cos, std::cos, 0.1},
      {"tanh", tanh, std::tanh},
      {"erf", erf, std::erf},
      {"gelu", gelu, [](double x) { return x * (std::erfc(-x / std::numbers::sqrt2) / 2); }, 1},
      {"sigmoid", sigmoid,
       [](double x) { return x < 0 ? std::exp(x) / (1 + std::exp(x)) : 1 / (1 + std::exp(-x)); }},
      {"relu", relu, [](double x) { return x < 0 ? 0 : x; }},
      {"softplus", softplus, [](double x) { return x > 40 ? x : std::log1p(std::exp(x)); }}};
  Tape tape;
  Random random(0);
  for (const Tensor& x : {all_kinds_of_number(), Tensor::uniform({999}, -1e4, 1e4, random)}) {
    for (const Twin& twin : twins) {
      const Tensor y = twin.op(tape.constant(x)).tensor();
      for (int i = 0; i < x.size(); ++i) {
        ASSERT_TRUE(is_accurate(y[i], twin.exact(x[i]), twin.floor))
            << twin.name << " of " << x[i] << " gave " << y[i];
      }
    }
  }
}

TEST(Functions, PowersAreTheCLibrarys) {
  Tape tape;
  Tensor x = all_kinds_of_number();
  std::ranges::replace(x, -infinity, -2);
  for (const Real exponent : {0.0, 1.0, 2.0, 3.0, 5.0, -3.0, 0.5, -1.7, 40.0}) {
    const Tensor by_number = pow(tape.constant(x), exponent).tensor();
    const Tensor by_var = pow(tape.constant(x), tape.constant(exponent)).tensor();
    for (int i = 2; i < x.size(); ++i) {
      const double exact = std::pow(double{x[i]}, double{exponent});
      ASSERT_TRUE(is_accurate(by_number[i], exact) && is_accurate(by_var[i], exact))
          << x[i] << " to the " << exponent << " gave " << by_number[i] << " and " << by_var[i];
    }
  }
  const Var base = tape.variable(Tensor::vector({-3, 0, 0}));
  const Var exponent = tape.variable(Tensor::vector({2, 2, 0}));
  EXPECT_THAT(pow(base, exponent).tensor(), ElementsAre(9, 0, 1));
  const Gradients gradients = tape.backward(sum(pow(base, exponent)));
  EXPECT_THAT(gradients[base].tensor(), ElementsAre(-6, 0, 0));
  EXPECT_EQ(gradients[exponent].values()[1], 0);
}

TEST(Functions, GelusSlopeIsRight) {
  Tape tape;
  const Var x = tape.variable(Tensor::arange(-9, 9, 0.01));
  const Tensor slopes = tape.backward(sum(gelu(x)))[x].tensor();
  for (int i = 0; i < x.size(); ++i) {
    const double at = x.values()[i];
    const double density = std::exp(at * at / -2) / std::sqrt(2 * std::numbers::pi);
    ASSERT_TRUE(is_accurate(slopes[i], std::erfc(-at / std::numbers::sqrt2) / 2 + at * density, 1))
        << at;
  }
}

TEST(Functions, TanhNeverPassesOne) {
  Tape tape;
  Random random(0);
  EXPECT_LE(max(tanh(tape.constant(Tensor::uniform({100'000}, 6, 10, random)))).item(), 1);
}

TEST(Functions, ChoosingKeepsANan) {
  Tape tape;
  const Var a = tape.constant(Tensor::vector({NAN, 1}));
  const Var b = tape.constant(Tensor::vector({1, NAN}));
  for (const Var y : {minimum(a, b), maximum(a, b), clamp(a + b, 0, 1), stack({max(a), min(b)})}) {
    EXPECT_TRUE(std::isnan(y.values()[0]) && std::isnan(y.values()[1]));
  }
  EXPECT_EQ(argmax(b).item(), 1);
}

// Each chooses a 0, whose root has an infinite slope. None of that may reach what was not chosen.
TEST(Functions, ARuleThatSelectsDoesNotMultiplyByZero) {
  const std::vector<Var (*)(Var)> choices{[](Var x) { return maximum(x, 0); },
                                          [](Var x) { return minimum(-x, 0); },
                                          [](Var x) { return relu(x); },
                                          [](Var x) { return clamp(x, 0, 1); },
                                          [](Var x) { return where(x > 0, x, 0); },
                                          [](Var x) { return abs(x + 1); },
                                          [](Var x) { return pow(x, 0) - 1; },
                                          [](Var x) {
                                            return max(stack({x, x.tape().constant(0)}));
                                          },
                                          [](Var x) {
                                            return min(stack({-x, x.tape().constant(0)}));
                                          }};
  for (std::size_t i = 0; i < choices.size(); ++i) {
    Tape tape;
    const Var x = tape.variable(-1);
    EXPECT_EQ(tape.backward(sqrt(choices[i](x)))[x].item(), 0) << i;
  }
}

TEST(Functions, NormsHaveSlopeZeroAtZero) {
  Tape tape;
  const Var x = tape.variable(Tensor({2, 2}, {0, 0, 3, 4}));
  EXPECT_THAT(tape.backward(sum(norm(x, 1)))[x].tensor(), are_near({0, 0, 0.6, 0.8}));
  EXPECT_EQ(tape.backward(sum(stddev(x, 1)))[x].values()[0], 0);
}

}  // namespace
}  // namespace tapewalk
