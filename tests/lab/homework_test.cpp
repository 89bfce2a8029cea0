#include "lab/homework.hpp"

#include <atomic>

#include "tests/support.hpp"

namespace tapewalk {
namespace {

TEST(SlowHomework, RunsWhatItCanAndSaysWhatItSkipped) {
  std::atomic<int> runs = 0;
  const std::vector<Reproduction> plots =
      cs285_homework(built_in_environments(), Random(1000), [&](int, int) { ++runs; });
  EXPECT_EQ(runs, 80);
  ASSERT_EQ(plots.size(), 5);
  for (const Reproduction& plot : plots) {
    if (plot.name.starts_with("cartpole")) {
      EXPECT_EQ(plot.curves.size(), 4);
      EXPECT_GE(plot.figures.at(0).ours, 199.5);
    } else {
      EXPECT_TRUE(plot.curves.empty());
      EXPECT_THAT(plot.note, HasSubstr("Skipped"));
    }
  }
}

}  // namespace
}  // namespace tapewalk
