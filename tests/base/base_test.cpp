#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <thread>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(Random, FollowsThePublishedSequence) {
  Random random;
  std::iota(random.state().begin(), random.state().end(), 1);
  EXPECT_EQ(random.bits(), 41943041U);
  EXPECT_EQ(random.bits(), 58720359U);
  EXPECT_EQ(random.bits(), 3588806011781223U);
}

TEST(Random, StreamsOfNeighbouringSeedsDiffer) {
  std::set<std::uint64_t> firsts;
  for (int seed = 0; seed < 30; ++seed) {
    for (int id = 0; id < 30; ++id) firsts.insert(Random(seed).stream(id).bits());
  }
  EXPECT_EQ(firsts.size(), 900);
}

TEST(Random, NormalHasTheRightMoments) {
  Random random(1);
  const int count = 200'000;
  std::vector<double> moments(4);
  for (int i = 0; i < count; ++i) {
    const double x = random.normal();
    for (int power = 1; power <= 4; ++power) moments[power - 1] += std::pow(x, power) / count;
  }
  EXPECT_THAT(moments, are_near({0, 1, 0, 3}, 0.08));
}

TEST(Random, ShuffleReachesEveryOrderEqually) {
  Random random(2);
  std::map<std::vector<int>, int> counts;
  for (int i = 0; i < 6000; ++i) {
    std::vector<int> items{0, 1, 2};
    random.shuffle(items);
    ++counts[items];
  }
  ASSERT_EQ(counts.size(), 6);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 120);
}

TEST(Parallel, RunsEveryPieceOnce) {
  for (const int threads : {0, 1, 2, 64}) {
    std::vector<int> calls(1000);
    with_threads(threads, [&] { parallel_for(1000, [&](int piece) { ++calls[piece]; }); });
    EXPECT_THAT(calls, testing::Each(1));
  }
}

TEST(Parallel, PassesOnTheErrorOfTheLowestPiece) {
  const auto work = [](int piece) {
    if (piece == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    require(piece < 3, "piece {}", piece);
  };
  EXPECT_EQ(error_of([&] { with_threads(2, [&] { parallel_for(8, work); }); }), "piece 3");
}

TEST(Text, NumbersAreReadWholeOrNotAtAll) {
  EXPECT_EQ(to_number(" +1e6\r"), 1e6);
  EXPECT_EQ(to_number("010"), 10);
  EXPECT_EQ(to_number("0.1"), 0.1);
  EXPECT_EQ(to_number("-inf"), -HUGE_VAL);
  EXPECT_EQ(to_number("1e999"), HUGE_VAL);
  for (const char* text : {"", "1,5", "0x10", "1e", "1 2", "."}) {
    EXPECT_EQ(to_number(text), std::nullopt) << text;
  }
}

TEST(Files, AWriteReplacesTheFileAndLeavesNoDraft) {
  const ScratchFolder folder;
  write_file(folder / "a", "old");
  write_file(folder / "a", "new", Durable::yes);
  EXPECT_EQ(read_file(folder / "a"), "new");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ErrorsNameTheFile) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { read_file(folder / "absent"); }), HasSubstr("absent"));
  EXPECT_THAT(error_of([&] { write_file(folder / "no/such", ""); }), HasSubstr("no/such"));
  write_file(folder / "long", "12345");
  EXPECT_THAT(error_of([&] { read_file(folder / "long", 4); }), HasSubstr("limit is 4"));
}

}  // namespace
}  // namespace tapewalk
