// Each kernel against a plain loop, on ragged sizes and on every instruction set of this machine.

#include "autograd/kernels/kernels.hpp"

#include <hwy/targets.h>

#include <cmath>

#include "autograd/kernels/loops.hpp"
#include "autograd/kernels/product.hpp"
#include "autograd/kernels/simd_math.hpp"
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

TEST_P(Kernel, SumMaxAndFill) {
  for (const int length : {1, 2, 3, 4, 5, 16, 37, 300}) {
    for (const int inner : {1, 2, 16, 19}) {
      const Around axis{21, length, inner};
      std::vector<Real> x = draw(21 * length * inner), sums(21 * inner), maxima(21 * inner),
                        minima(21 * inner), squares(21 * inner), again(x.size());
      x[random_.below(x.size())] = NAN;
      sum(x, axis, sums);
      max(x, axis, maxima);
      min(x, axis, minima);
      sum_of_products(x, x, axis, squares);
      fill_rows({sums.data(), 1}, 21 * inner, length, again.data());
      for (int i = 0; i < 21 * inner; ++i) {
        double total = 0;
        double largest = -HUGE_VAL;
        double smallest = HUGE_VAL;
        double squared = 0;
        for (int j = 0; j < length; ++j) {
          const int at = (i / inner * length + j) * inner + i % inner;
          total += x[at];
          largest = std::max<double>(largest, x[at]);
          smallest = std::min<double>(smallest, x[at]);
          squared += double{x[at]} * x[at];
          ASSERT_TRUE(agrees(again[i * length + j], sums[i], 0));
        }
        ASSERT_TRUE(agrees(sums[i], total, length));
        ASSERT_TRUE(agrees(maxima[i], std::isnan(total) ? NAN : largest, 0));
        ASSERT_TRUE(agrees(minima[i], std::isnan(total) ? NAN : smallest, 0));
        ASSERT_TRUE(agrees(squares[i], squared, 10));
      }
    }
  }
}

TEST_P(Kernel, LongSumsKeepTheirPrecision) {
  const std::vector<Real> x(1'000'003, 0.1);
  Real total = 0;
  sum(x, {1, 1'000'003, 1}, {&total, 1});
  EXPECT_NEAR(total, 100'000.3, 5);
  std::vector<Real> columns(100);
  sum(x, {1, 10'000, 100}, columns);
  EXPECT_NEAR(columns[99], 1000, 0.01);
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
    transpose({c.data(), n}, m, n, {flipped.data(), m});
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

// Large enough for several blocks of a, of b and of the depth, into rows with gaps between them.
TEST_P(Kernel, MatmulAddsToLargeResults) {
  for (int trial = 0; trial < 4; ++trial) {
    const int m = 53, k = 300, n = 230, step = n + 3;
    const std::vector<Real> a = draw(m * k, 1), b = draw(k * n, 1), before = draw(m * step);
    const Matrix left =
        trial % 2 == 0 ? Matrix::of(a.data(), m, k) : Matrix::of(a.data(), k, m).transposed();
    const Matrix right =
        trial < 2 ? Matrix::of(b.data(), n, k).transposed() : Matrix::of(b.data(), k, n);
    std::vector<Real> c = before;
    add_matmul(left, right, {c.data(), step});
    for (int at = 0; at < m * step; at += 7) {
      double total = before[at];
      for (int p = 0; p < k && at % step < n; ++p) {
        total += double{left.data[at / step * left.row_step + p * left.column_step]} *
                 right.data[p * right.row_step + at % step * right.column_step];
      }
      ASSERT_TRUE(agrees(c[at], total, 30)) << trial << " at " << at;
    }
  }
}

// Its columns lie 512 apart, so it is read through a copy, in several blocks of rows and of depth.
TEST_P(Kernel, MatmulOfAWideTransposedMatrix) {
  const int m = 512, k = 140, n = 270;
  const std::vector<Real> stored = draw(k * m), b = draw(k * n);
  std::vector<Real> a(m * k), c(m * n), expected(m * n);
  transpose({stored.data(), m}, k, m, {a.data(), k});
  matmul(Matrix::of(a.data(), m, k), Matrix::of(b.data(), k, n), nullptr, expected.data());
  matmul(Matrix::of(stored.data(), k, m).transposed(), Matrix::of(b.data(), k, n), nullptr,
         c.data());
  EXPECT_TRUE(c == expected);
}

// The tiles get the same product with 1e-30 for each 0, which is too small to change a bit of it.
TEST_P(Kernel, SkippingZerosChangesNoBit) {
  for (int trial = 0; trial < 60; ++trial) {
    const int m = trial == 0 ? 600 : sizes[9 + random_.below(5)], k = sizes[9 + random_.below(5)],
              n = sizes[10 + random_.below(4)], step = n + 3;
    std::vector<Real> a = draw(m * k), dense = a;
    for (int i = 0; i < m * k; ++i) {
      if (random_.below(trial % 3 == 0 ? 40 : 4) > 0) a[i] = 0, dense[i] = 1e-30;
    }
    const std::vector<Real> b = draw(k * n);
    const auto left = [&](const std::vector<Real>& x) {
      return trial % 2 == 0 ? Matrix::of(x.data(), m, k) : Matrix::of(x.data(), k, m).transposed();
    };
    const Matrix right =
        trial % 4 < 2 ? Matrix::of(b.data(), n, k).transposed() : Matrix::of(b.data(), k, n);
    std::vector<Real> skipped = draw(m * step), tiled = skipped;
    add_matmul(left(a), right, {skipped.data(), step});
    add_matmul(left(dense), right, {tiled.data(), step});
    ASSERT_TRUE(skipped == tiled) << m << " x " << k << " x " << n << ", trial " << trial;
  }
}

TEST_P(Kernel, ZeroTimesInfinityIsStillNan) {
  std::vector<Real> a(20 * 60), b = draw(60 * 60), c(20 * 60, 1);
  b[3 * 60 + 59] = infinity;
  matmul(Matrix::of(a.data(), 20, 60), Matrix::of(b.data(), 60, 60), nullptr, c.data());
  EXPECT_EQ(c[58], 0);
  EXPECT_TRUE(std::isnan(c[59]));
}

// In dense and sparse tiles, only once however deep the product is, and in each thread's part.
TEST_P(Kernel, AnEpilogueIsAppliedToEachWholeSum) {
  for (int trial = 0; trial < 80; ++trial) {
    const int m = trial < 6 ? 600 : sizes[1 + random_.below(13)],
              k = sizes[trial < 6 ? 13 : 1 + random_.below(13)],
              n = sizes[trial < 6 ? 13 : 1 + random_.below(13)];
    std::vector<Real> a = draw(m * k, 1), plain(m * n), c(m * n);
    for (Real& number : a) number *= trial % 8 < 4 || random_.below(5) == 0;
    const std::vector<Real> b = draw(k * n, 1), bias = draw(n), y = draw(m * n, 1);
    const Matrix left = Matrix::of(a.data(), m, k), right = Matrix::of(b.data(), n, k).transposed();
    matmul(left, right, bias.data(), plain.data());
    matmul({left, right, {bias.data(), 0}, {c.data(), n}, Epilogue(1 + trial % 3), y.data()});
    for (int i = 0; i < m * n; ++i) {
      const double x = plain[i];
      const double expected[] = {std::max(x, 0.0), y[i] > 0 ? x : 0, x * (1 - y[i] * y[i])};
      ASSERT_TRUE(agrees(c[i], expected[trial % 3], 10))
          << m << " x " << k << " x " << n << ", trial " << trial;
    }
  }
}

TEST_P(Kernel, APreparedProductReadsEachNewInput) {
  for (int trial = 0; trial < 200; ++trial) {
    const int m = random_.below(8), k = sizes[random_.below(14)], n = sizes[random_.below(14)];
    std::vector<Real> x(m * k), y(m * n), expected(m * n);
    const std::vector<Real> w = draw(n * k, 1), bias = draw(n);
    const Matrix inputs = Matrix::of(x.data(), m, k), weights = Matrix::of(w.data(), n, k);
    std::vector<Real> room(PreparedProduct::room_for(weights));
    const PreparedProduct product(inputs, weights, bias.data(), y.data(), room.data());
    std::ranges::copy(draw(m * k, 1), x.begin());
    product();
    matmul(inputs, weights.transposed(), bias.data(), expected.data());
    for (int i = 0; i < m * n; ++i) {
      ASSERT_TRUE(agrees(y[i], expected[i], 10)) << m << " x " << k << " x " << n;
    }
  }
}

TEST_P(Kernel, CopyingAndAddingRowsLeaveTheGapsAlone) {
  for (const int columns : sizes) {
    const std::vector<Real> x = draw(3 * columns), before = draw(3 * columns + 4);
    std::vector<Real> copied = before, added = before;
    copy_rows({x.data(), columns}, 3, columns, {copied.data(), columns + 2});
    add_rows({x.data(), columns}, 3, columns, {added.data(), columns + 2});
    for (int at = 0; at < std::ssize(before); ++at) {
      const int row = at / (columns + 2), column = at % (columns + 2);
      ASSERT_EQ(copied[at], column < columns ? x[row * columns + column] : before[at]);
      ASSERT_EQ(added[at], before[at] + (column < columns ? x[row * columns + column] : 0));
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
        map([](Real x) { return simd::tanh(x); }, c, c);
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
