#include "nn/memory.hpp"

#include <numeric>

#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

// Its output is the sum of its inputs so far.
struct RunningSum : Cell {
  RunningSum() : Cell(1) {}
  Var step(Var x, Var& state) const override { return state += x; }
};

TEST(Memory, EachCellHasItsOwnPartOfTheState) {
  const Sequential twice{RunningSum(), RunningSum()};
  ASSERT_EQ(state_size(twice), 2);
  Tape tape;
  Var state = tape.constant(Tensor({1, 2}, {10, 100}));
  EXPECT_EQ(with_state(state,
                       [&] {
                         return twice(tape.constant(Tensor::ones({1, 1})));
                       })
                .item(),
            111);
  EXPECT_THAT(state.tensor(), ElementsAre(11, 111));
}

TEST(Memory, PackedSequencesKeepApart) {
  const RunningSum sums;
  Tape tape;
  const Var x = tape.variable(Tensor({6, 1}, {1, 10, 100, 2, 20, 3}));
  const Var y = along_sequences(tape.constant(Tensor({3, 1}, {0, 5, 0})), std::vector{3, 2, 1},
                                [&] { return sums(x); });
  EXPECT_THAT(y.tensor(), ElementsAre(1, 15, 100, 3, 35, 6));
  EXPECT_THAT(tape.backward(sum(y))[x].tensor(), ElementsAre(3, 2, 1, 2, 1, 1));
}

TEST(Memory, ACellWithoutItsStateSaysSo) {
  struct Hidden : Module {
    Var forward(Var x) const override { return cell(x); }
    RunningSum cell;
  };
  Tape tape;
  const Var x = tape.constant(Tensor::ones({1, 1}));
  EXPECT_THAT(error_of([&] { RunningSum()(x); }), HasSubstr("with_state"));
  EXPECT_THAT(error_of([&] {
                Hidden hidden;
                TwoSteps{hidden}(x);
              }),
              HasSubstr("visit()"));
  Var state = x;
  EXPECT_THAT(error_of([&] { with_state(state, [&] { return x; }); }), HasSubstr("must run once"));
}

TEST(Memory, APolicysLstmThatWouldRememberNothingIsRefused) {
  struct Reader : Module {
    Reader(int steps, Random& random) : time(steps), lstm(4 / steps, 3, random) {}
    Var forward(Var x) const override {
      return sum(lstm(reshape(x, {x.shape()[0], time, 4 / time})), 1);
    }
    void visit(Visitor& visitor) override { visitor.child("lstm", lstm); }
    int time;
    LSTM lstm;
  };
  Random random(0);
  const Tensor rows = Tensor::normal({3, 4}, random);
  Reader of_one_step(1, random), of_two_frames(2, random);
  EXPECT_THAT(check_policy_network(of_one_step, rows).problem, HasSubstr("remembers nothing"));
  EXPECT_TRUE(check_policy_network(of_two_frames, rows));
  EXPECT_THAT(check_policy_network(of_one_step.lstm, rows).problem, HasSubstr("LSTMCell"));
}

TEST(Memory, TheCheckersTakeACellAndFollowItsState) {
  struct Leaky : RunningSum {
    Var step(Var x, Var& state) const override { return state = x + detach(state); }
  };
  struct Gossip : RunningSum {
    Var step(Var x, Var& state) const override {
      const Var before = std::exchange(state, x - mean(x));
      return before + x;
    }
  };
  Random random(0);
  const Tensor rows = Tensor::normal({3, 1}, random);
  LSTMCell right(1, 3, random);
  Leaky leaky;
  Gossip gossip;
  EXPECT_EQ(check_module(right, rows).problem, "");
  EXPECT_EQ(check_policy_network(right, rows).problem, "");
  EXPECT_FALSE(check_module(leaky, rows));
  EXPECT_THAT(check_policy_network(gossip, rows).problem, HasSubstr("other rows"));
}

TEST(LSTMCell, UnrollsAsItSteps) {
  Random random(0);
  LSTMCell cell(3, 5, random);
  for (const std::vector<int>& sizes :
       {std::vector{1}, {4, 4, 4}, {7, 3, 3, 2, 1, 1}, std::vector(70, 3)}) {
    Tape tape;
    const int rows = std::accumulate(sizes.begin(), sizes.end(), 0);
    const Var x = tape.variable(Tensor::normal({rows, 3}, random));
    const Var state = tape.variable(Tensor::normal({sizes[0], 10}, random));
    const Var fused = cell.unroll(x, state, sizes), stepped = cell.Cell::unroll(x, state, sizes);
    expect_close(fused.tensor(), stepped.tensor());
    const Gradients a = tape.backward(sum(sin(fused))), b = tape.backward(sum(sin(stepped)));
    for (const Var input : {x, state}) expect_close(a[input].tensor(), b[input].tensor(), 1e-4);
    for (const auto& [name, weight] : cell.parameters()) {
      expect_close(a[*weight].tensor(), b[*weight].tensor(), 1e-4);
    }
    expect_close(tape.backward(sum(square(a[x])))[x].tensor(),
                 tape.backward(sum(square(b[x])))[x].tensor(), 1e-4);
  }
}

}  // namespace
}  // namespace tapewalk
