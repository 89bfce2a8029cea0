// Chains of slices, permutations, broadcasts and reshapes, against moving one number at a time.

#include "base/parallel.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

using Index = std::array<int, Shape::max_rank>;

// The tensor whose element at each index is x's at source(index).
Tensor picked(const Tensor& x, const Shape& shape, const std::function<Index(Index)>& source) {
  Tensor y = Tensor::zeros(shape);
  for (int i = 0; i < y.size(); ++i) {
    Index index{};
    for (int axis = shape.rank() - 1, rest = i; axis >= 0; rest /= shape[axis--]) {
      index[axis] = rest % shape[axis];
    }
    index = source(index);
    int flat = 0;
    for (int axis = 0; axis < shape.rank(); ++axis) flat = flat * x.shape()[axis] + index[axis];
    y[i] = x[flat];
  }
  return y;
}

// Applies a random op to both y and its twin. Neither reads y's values.
void rearrange(Var& y, Tensor& twin, Random& random) {
  const Shape shape = y.shape();
  const int axis = random.below(shape.rank()), other = random.below(shape.rank());
  const int length = shape[axis], kind = random.below(6);
  if (kind == 0) {
    const int begin = random.below(length / 2 + 1), end = length - random.below((length + 1) / 2);
    y = slice(y, axis, begin, end);
    twin = picked(twin, y.shape(), [=](Index at) { return at[axis] += begin, at; });
  } else if (kind == 1) {
    y = transpose(y, axis, other);
    twin = picked(twin, y.shape(), [=](Index at) { return std::swap(at[axis], at[other]), at; });
  } else if (kind == 2 && shape.rank() < 5) {
    twin.resize(shape.with_new_axis(axis + other % 2, 1));
    y = broadcast_to(reshape(y, twin.shape()), twin.shape().with(axis + other % 2, 2 + other));
    twin = picked(twin, y.shape(), [=](Index at) { return at[axis + other % 2] = 0, at; });
  } else if (kind == 3) {
    y = concat({y, y}, axis);
    twin = picked(twin, y.shape(), [=](Index at) { return at[axis] %= length, at; });
  } else if (length % 2 == 0) {  // Moves a factor of 2 to another axis.
    const Shape halved = shape.with(axis, length / 2);
    twin.resize(halved.with(other, 2 * halved[other]));
    y = reshape(y, twin.shape());
  }
}

// Each number of x is its own index, so a result says where each of its numbers came from.
TEST(Views, HaveTheRightNumbersAndGradients) {
  Random random(0);
  int views = 0;
  for (int trial = 0; trial < 150; ++trial) {
    const Shape shape = std::array{Shape{4, 6, 8, 12}, Shape{36, 64}, Shape{2, 3, 600}}[trial % 3];
    Tensor twin(shape, Tensor::arange(shape.size()));
    Tape tape;
    tape.arena.starts_as_nan = true;
    const Var x = tape.variable(twin);
    Var y = x;
    for (int i = 0; i < 5 && y.size() < 10'000; ++i) rearrange(y, twin, random);
    views += tape.node(y).view != nullptr;
    Tensor weights = twin, gradient = Tensor::zeros(shape);
    for (int i = 0; i < twin.size(); ++i) gradient[twin[i]] += weights[i] = random.below(9);
    ASSERT_TRUE((y + 0).tensor() == twin) << trial;
    ASSERT_TRUE(tape.backward(sum(y * tape.constant(weights)))[x].tensor() == gradient) << trial;
    ASSERT_TRUE(y.tensor() == twin) << trial;
  }
  EXPECT_GT(views, 30);
}

TEST(Views, CostNoMemoryUntilTheyAreRead) {
  Tape tape;
  const Var x = tape.variable(Tensor::ones({300, 400}));
  const std::size_t before = tape.bytes_held();
  Var last;
  for (int i = 0; i < 100; ++i) last = reshape(slice(x, 1, i, i + 300), {-1});
  EXPECT_LT(tape.bytes_held(), 3 * before);
  std::array<Tensor, 2> read;
  side_by_side([&] { read[0] = last.tensor(); }, [&] { read[1] = last.tensor(); });
  EXPECT_TRUE(read[0] == Tensor::ones({90'000}) && read[1] == read[0]);
}

TEST(Views, ColumnsOfAParameterOutlastItsChange) {
  Parameter w(Tensor::ones({64, 64}));
  Tape tape;
  const Var half = slice(tape.parameter(w), 1, 0, 32);
  w.edit()[0] = 2;
  EXPECT_TRUE(half.tensor() == Tensor::ones({64, 32}));
}

}  // namespace
}  // namespace tapewalk
