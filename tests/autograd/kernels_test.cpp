// Each kernel against a plain loop, on ragged sizes and on every instruction set of this machine.

#include "autograd/kernels/kernels.hpp"

#include <hwy/targets.h>

#include <cmath>
#include <numbers>

#include "autograd/tensor.hpp"
#include "base/parallel.hpp"
#include "tests/support.hpp"

namespace tapewalk::kernels {
namespace {

constexpr double tolerance = sizeof(Real) == 4 ? 1e-6 : 1e-13;
constexpr int sizes[] = {0, 1, 2, 3, 4, 5, 7, 8, 15, 16, 17, 33, 70, 131};

class Kernel : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    hwy::GetChosenTarget().Update(GetParam());
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  // Exactly as long as asked, so that AddressSanitizer sees any access past the end.
  std::vector<Real> draw(int size, double range = 3) {
    std::vector<Real> values(size);
    for (Real& value : values) value = random_.uniform(-range, range);
    return values;
  }

  static bool agrees(Real actual, double exact, double slack = 1) {
    const Real expected = exact;
    if (!std::isfinite(expected)) {
      return std::isnan(expected) ? std::isnan(actual) : actual == expected;
    }
    return std::abs(actual - exact) <= slack * tolerance * std::max(1.0, std::abs(exact));
  }

  Random random_{3};
};

TEST_P(Kernel, Unary) {
  const std::vector<std::pair<Unary, double (*)(double)>> twins{
      {Unary::negate, [](double x) { return -x; }},
      {Unary::abs, std::abs},
      {Unary::sqrt, std::sqrt},
      {Unary::exp, std::exp},
      {Unary::log, std::log},
      {Unary::sin, std::sin},
      {Unary::cos, std::cos},
      {Unary::tanh, std::tanh},
      {Unary::erf, std::erf},
      {Unary::gelu, [](double x) { return x * (std::erfc(-x / std::numbers::sqrt2) / 2); }},
      {Unary::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {Unary::relu, [](double x) { return x < 0 ? 0 : x; }},
      {Unary::softplus, [](double x) { return x > 40 ? x : std::log1p(std::exp(x)); }}};
  std::vector<std::vector<Real>> inputs{
      {0,    -0.0, 1e-40, 1e-20, 8,   9,    -87,   88,       89,        104,
       -104, 709,  710,   -750,  1e6, 3e38, -3e38, infinity, -infinity, NAN},
      draw(2000, 12)};
  for (const int size : sizes) inputs.push_back(draw(size));
  for (const auto& [f, twin] : twins) {
    for (const std::vector<Real>& x : inputs) {
      std::vector<Real> y(x.size());
      map(f, x, y);
      for (std::size_t i = 0; i < x.size(); ++i) {
        ASSERT_TRUE(agrees(y[i], twin(x[i])))
            << "function " << int(f) << " of " << x[i] << " gave " << y[i];
        ASSERT_FALSE(f == Unary::tanh && std::abs(y[i]) > 1) << x[i];
      }
    }
  }
}

TEST_P(Kernel, TanhNeverPassesOne) {
  std::vector<Real> x(100'000);
  for (Real& value : x) value = random_.uniform(6, 10);
  map(Unary::tanh, x, x);
  EXPECT_LE(std::ranges::max(x), 1);
}

TEST_P(Kernel, Binary) {
  const std::vector<std::pair<Binary, double (*)(double, double)>> twins{
      {Binary::add, [](double a, double b) { return a + b; }},
      {Binary::subtract, [](double a, double b) { return a - b; }},
      {Binary::multiply, [](double a, double b) { return a * b; }},
      {Binary::divide, [](double a, double b) { return a / b; }},
      {Binary::minimum,
       [](double a, double b) { return std::isnan(a + b) ? NAN : std::min(a, b); }},
      {Binary::maximum,
       [](double a, double b) { return std::isnan(a + b) ? NAN : std::max(a, b); }},
      {Binary::greater, [](double a, double b) -> double { return a > b; }},
      {Binary::equal, [](double a, double b) -> double { return a == b; }},
      {Binary::step, [](double a, double b) { return (a > b) + 0.5 * (a == b); }},
      {Binary::keep_if_positive, [](double a, double b) { return b > 0 ? a : 0; }},
      {Binary::times_sign, [](double a, double b) { return a * ((b > 0) - (b < 0)); }},
      {Binary::tanh_slope, [](double a, double b) { return a * (1 - b * b); }},
      {Binary::sigmoid_slope, [](double a, double b) { return a * b * (1 - b); }},
      {Binary::gelu_slope, [](double a, double b) {
         const double density = std::exp(-b * b / 2) / std::sqrt(2 * std::numbers::pi);
         return a * (std::erfc(-b / std::numbers::sqrt2) / 2 + b * density);
       }}};
  for (const auto& [f, twin] : twins) {
    for (const int size : sizes) {
      for (const auto& [a_size, b_size] : {std::pair(size, size), {1, size}, {size, 1}}) {
        std::vector<Real> a = draw(a_size), b = draw(b_size), y(size);
        if (a_size > 4 && b_size > 4) {
          a[0] = b[0];
          a[1] = b[2] = NAN;
        }
        map(f, a, b, y);
        for (int i = 0; i < size; ++i) {
          ASSERT_TRUE(agrees(y[i], twin(a[i % a_size], b[i % b_size]))) << int(f);
        }
      }
    }
  }
}

TEST_P(Kernel, Power) {
  for (const Real exponent : {0.0, 1.0, 2.0, 5.0, -3.0, 0.5, -1.7}) {
    std::vector<Real> x = draw(37), y(37);
    x[0] = 0;
    power(x, exponent, y);
    for (int i = 0; i < 37; ++i) {
      ASSERT_TRUE(agrees(y[i], std::pow(double{x[i]}, exponent), 3)) << x[i];
    }
  }
}

TEST_P(Kernel, SumMaxAndRepeat) {
  for (const int length : {1, 2, 3, 4, 5, 16, 37, 300}) {
    for (const int inner : {1, 2, 16, 19}) {
      const Around axis{21, length, inner};
      std::vector<Real> x = draw(21 * length * inner), sums(21 * inner), maxima(21 * inner),
                        again(x.size());
      x[random_.below(x.size())] = NAN;
      sum(x, axis, sums);
      max(x, axis, maxima);
      repeat(sums, axis, again);
      for (int i = 0; i < 21 * inner; ++i) {
        double total = 0;
        double largest = -HUGE_VAL;
        for (int j = 0; j < length; ++j) {
          const int at = (i / inner * length + j) * inner + i % inner;
          total += x[at];
          largest = std::max<double>(largest, x[at]);
          ASSERT_TRUE(agrees(again[at], sums[i], 0));
        }
        ASSERT_TRUE(agrees(sums[i], total, length));
        ASSERT_TRUE(agrees(maxima[i], std::isnan(total) ? NAN : largest, 0));
      }
    }
  }
}

TEST_P(Kernel, LongSumsKeepTheirPrecision) {
  const std::vector<Real> x(1'000'003, 0.1);
  Real total = 0;
  sum(x, {1, 1'000'003, 1}, {&total, 1});
  EXPECT_NEAR(total, 100'000.3, 5);
  EXPECT_NEAR(sum_of_squares(x), 10'000.03, 0.1);
  EXPECT_NEAR(sum_of_squares(std::vector<Real>{3e20, 4e20}) / 25e40, 1, 1e-6);
}

TEST_P(Kernel, MatmulAndTranspose) {
  for (int trial = 0; trial < 400; ++trial) {
    const int m = sizes[random_.below(13)], k = sizes[random_.below(14)],
              n = sizes[random_.below(13)];
    const std::vector<Real> a = draw(m * k, 1), b = draw(k * n, 1), bias = draw(n);
    const Matrix left =
        trial % 2 == 0 ? Matrix::of(a.data(), m, k) : Matrix::of(a.data(), k, m).transposed();
    const Matrix right =
        trial % 4 < 2 ? Matrix::of(b.data(), n, k).transposed() : Matrix::of(b.data(), k, n);
    const bool with_bias = trial % 8 < 4;
    std::vector<Real> c(m * n, NAN), flipped(m * n);
    matmul(left, right, with_bias ? bias.data() : nullptr, c.data());
    transpose(c.data(), m, n, flipped.data());
    for (int i = 0; i < m; ++i) {
      for (int j = 0; j < n; ++j) {
        double total = with_bias ? bias[j] : 0;
        for (int p = 0; p < k; ++p) {
          total += double{left.data[i * left.row_step + p * left.column_step]} *
                   right.data[p * right.row_step + j * right.column_step];
        }
        ASSERT_TRUE(agrees(c[i * n + j], total, 10))
            << m << " x " << k << " x " << n << ", trial " << trial;
        ASSERT_EQ(flipped[j * m + i], c[i * n + j]);
      }
    }
  }
}

TEST_P(Kernel, Updates) {
  for (const int size : sizes) {
    const std::vector<Real> g = draw(size), w = draw(size), m = draw(size), v(size, 0.5);
    std::vector<Real> m1 = m, v1 = v, w1 = w, m2 = m, w2 = w;
    adaptive_update({0.5, 0.9, 0.99, 0.95, 0.1, 2, 1e-3}, g, m1, v1, w1);
    momentum_update({0.5, 0.9, 0.01, 0.1}, g, m2, w2);
    for (int i = 0; i < size; ++i) {
      const double mean = 0.9 * m[i] + 0.05 * g[i];
      const double square = 0.99 * v[i] + 0.0025 * g[i] * g[i];
      ASSERT_TRUE(agrees(m1[i], mean) && agrees(v1[i], square));
      ASSERT_TRUE(agrees(w1[i], 0.95 * w[i] - 0.1 * mean / (2 * std::sqrt(square) + 1e-3)));
      const double velocity = 0.9 * m[i] + 0.5 * g[i] + 0.01 * w[i];
      ASSERT_TRUE(agrees(m2[i], velocity) && agrees(w2[i], w[i] - 0.1 * velocity));
    }
  }
}

TEST_P(Kernel, ThreadsChangeNoBit) {
  for (const Shape& size :
       {Shape{201, 130, 203}, Shape{3, 1500, 1001}, Shape{2001, 70, 3}, Shape{1, 3, 40'001}}) {
    const std::vector<Real> a = draw(size[0] * size[1]), b = draw(size[1] * size[2]);
    const auto results = [&](int threads) {
      std::vector<Real> c(size[0] * size[2]), sums(size[2]);
      with_threads(threads, [&] {
        matmul(Matrix::of(a.data(), size[0], size[1]),
               Matrix::of(b.data(), size[2], size[1]).transposed(), b.data(), c.data());
        map(Unary::tanh, c, c);
        sum(c, {1, size[0], size[2]}, sums);
        sums.push_back(sum_of_squares(c));
      });
      return std::pair(c, sums);
    };
    EXPECT_TRUE(results(1) == results(2));
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Kernel, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& row) { return hwy::TargetName(row.param); });

}  // namespace
}  // namespace tapewalk::kernels
