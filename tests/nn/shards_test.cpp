#include "nn/shards.hpp"
#include "base/parallel.hpp"
#include "nn/nn.hpp"
#include "tests/fixtures.hpp"

namespace tapewalk {
namespace {

struct ShardsTest : testing::Test {
  Var loss_of(const Shard& shard) const {
    const Var errors = network(shard.of(inputs)) - shard.of(targets);
    shard.log("error", errors);
    return mean(square(errors));
  }

  Random random{0};
  Sequential network = mlp({3, 5, 2}, Activation::tanh, random);
  Tensor inputs = Tensor::normal({203, 3}, random);
  Tensor targets = Tensor::normal({203, 2}, random);
};

TEST_F(ShardsTest, GiveTheLossAndGradientsOfOneTape) {
  const auto loss = [&](const Shard& shard) { return loss_of(shard); };
  Minibatches minibatches;
  const Rows rows = minibatches(203, 150, random)[0];
  Shards whole(network.parameters());
  Tape tape;
  const Gradients expected = tape.backward(3 * whole.mean(tape, rows, loss));

  for (const int rows_per_shard : {1, 7, 149}) {
    Shards shards(network.parameters(), rows_per_shard);
    shards.mean(tape, {0, 203}, loss);  // Nothing of an earlier call may be left.
    const Gradients gradients = tape.backward(3 * shards.mean(tape, rows, loss));
    EXPECT_NEAR(gradients.result().item(), expected.result().item(), 1e-5);
    EXPECT_NEAR(shards.logged["error"], whole.logged["error"], 1e-6);
    for (const NamedParameter& each : network.parameters()) {
      expect_close(gradients[*each.parameter].tensor(), expected[*each.parameter].tensor());
    }
  }
}

TEST_F(ShardsTest, GiveTheSameBitsOnAnyNumberOfThreads) {
  const auto gradient_on = [&](int threads) {
    Tensor gradient;
    with_threads(threads, [&] {
      Shards shards(network.parameters(), 5);
      Tape tape;
      const Var loss = shards.mean(tape, {0, 203}, [&](const Shard& s) { return loss_of(s); });
      gradient = tape.backward(loss)[*network.parameters()[0].parameter].tensor();
    });
    return gradient;
  };
  EXPECT_EQ(gradient_on(1), gradient_on(2));
}

TEST_F(ShardsTest, RefuseWhatTheyCannotGive) {
  Shards shards(network.parameters(), 50);
  const auto loss = [&](const Shard& shard) { return loss_of(shard); };
  Tape tape;
  const Var earlier = shards.mean(tape, {0, 100}, loss);
  const Var slope = tape.backward(earlier)[*network.parameters()[0].parameter];
  EXPECT_THAT(error_of([&] { tape.backward(sum(slope)); }), HasSubstr("first-order"));
  EXPECT_THAT(error_of([&] { shards.mean(tape, {200, 10}, loss); }), HasSubstr("no row 209"));
  EXPECT_THAT(error_of([&] { tape.backward(earlier); }), HasSubstr("before its next mean"));
}

TEST(Minibatches, CoverEveryRowOnceInANewOrder) {
  Random random(0);
  Minibatches minibatches;
  std::vector<std::vector<int>> passes(2);
  for (std::vector<int>& seen : passes) {
    for (const Rows rows : minibatches(10, 4, random)) {
      for (int i = 0; i < rows.count; ++i) seen.push_back(rows[i]);
    }
    EXPECT_THAT(seen, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  }
  EXPECT_NE(passes[0], passes[1]);
}

}  // namespace
}  // namespace tapewalk
