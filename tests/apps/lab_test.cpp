#include "apps/report/page.hpp"
#include "apps/run/config.hpp"
#include "tests/apps/command.hpp"

namespace tapewalk {
namespace {

constexpr const char* grid =
    "tapewalk compare --episodes 12 --eval-episodes 3 --vary lr=0.1,0.02 --vary hidden=4/4,4 "
    "--seeds 3 ";

TEST_F(Command, PrintedCommandsGiveTheSameTable) {
  succeed(std::string(grid) + "--out direct");
  succeed(std::string(grid) + "--out \"it's \\$(here)\" --print-commands | sort -r | sh");
  succeed("tapewalk report it* --out merged");
  EXPECT_EQ(read("merged/summary.csv"), read("direct/summary.csv"));
  EXPECT_THAT(read("direct/summary.csv"), HasSubstr("\n\"hidden=4,4 lr=0.02\",\"4,4\",0.02,3,0,"));
  EXPECT_THAT(read("direct/report.html"), HasSubstr("cannot tell them apart"));
}

TEST_F(Command, AComparisonGoesOnWhereItStopped) {
  succeed(std::string(grid) + "--out a");
  const std::string table = read("a/summary.csv");
  const auto untouched = last_write_time(here / "a/runs/1-0.1-4/seed-0/summary.json");
  succeed("rm -r a/summary.csv a/runs/2-* a/runs/1-*/seed-1/summary.json");
  succeed(std::string(grid) + "--out a");
  EXPECT_EQ(read("a/summary.csv"), table);
  EXPECT_EQ(last_write_time(here / "a/runs/1-0.1-4/seed-0/summary.json"), untouched);
  refuse(std::string(grid) + "--gamma 0.5 --out a", "other settings");
}

TEST_F(Command, OneDivergingSettingDoesNotEndTheRest) {
  const auto settings = succeed(
                            "tapewalk compare --episodes 30 --activation relu --hidden "
                            "8,8,8,8,8,8,8,8,8,8 --vary lr=0.01,1e38 "
                            "--eval-episodes 1 --seeds 2 --json")
                            .json()
                            .at("settings");
  EXPECT_EQ(settings[0].at("diverged"), 0);
  EXPECT_EQ(settings[1].at("diverged"), 2);
  refuse("tapewalk compare --vary lr=0.1,fast", "--lr");
  refuse("tapewalk compare --vary lr=0.1,1e-1", "twice");
}

TEST_F(SlowCommand, AClearDifferenceGetsAVerdict) {
  EXPECT_THAT(succeed("tapewalk compare --steps 5e4 --vary lr=1e-6,0.01").out,
              HasSubstr("A is better"));
}

TEST_F(Command, EstimatorsSayWhetherTheirTruthIsExact) {
  const auto tabular = succeed("tapewalk estimators --env onestate --episodes 200 --json").json();
  EXPECT_NEAR(tabular.at("exact")[0], 4, 1e-4);
  ASSERT_EQ(tabular.at("estimators").size(), 8);
  EXPECT_EQ(tabular.at("estimators")[6].at("returns"), "to-go");
  EXPECT_EQ(tabular.at("estimators")[6].at("baseline"), "leave-one-out");

  succeed("tapewalk train --episodes 1 --out a");
  EXPECT_THAT(succeed("tapewalk estimators --policy a --episodes 20").out,
              testing::ContainsRegex("No.exact.gradient"));
}

TEST(Report, UsersTextStaysText) {
  const ScratchFolder folder;
  const std::string text = "</title><img src=x>\"&";
  Page page(text);
  page.heading(text);
  page.paragraph(text);
  page.command(text);
  page.highlights({{text, text}});
  page.table({{{text}, {text}}});
  page.chart("lines", LineChart{text, text, text, {{text, {0}, {0}}}}.to_svg());
  page.chart("dots", DotChart{text, text, {{text, 0, 0, 0}}}.to_svg());
  page.write(folder.path());
  EXPECT_THAT(read_file(folder / "report.html"),
              AllOf(Not(HasSubstr("<img")), HasSubstr("&#60;img"), Not(HasSubstr("nan"))));

  EXPECT_EQ((Table{{{"=1+1", "a\"b", "-3.5", "-x"}}}.to_csv()), "'=1+1,\"a\"\"b\",-3.5,'-x\n");
  EXPECT_EQ(shell_command({"a", "", "it's $x"}), "a '' 'it'\\''s $x'");
}

TEST(Report, NumbersReadWell) {
  EXPECT_EQ(readable(-1234567.8), "-1,234,568");
  EXPECT_EQ(readable(-123456), "-123,456");
  EXPECT_EQ(readable(0.012345), "0.01235");
}

}  // namespace
}  // namespace tapewalk
