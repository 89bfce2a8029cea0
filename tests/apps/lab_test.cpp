#include "apps/report/drawings.hpp"
#include "apps/report/page.hpp"
#include "apps/run/config.hpp"
#include "tests/apps/command.hpp"

namespace tapewalk {
namespace {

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
  page.table({{{text}, {text}}}, {{text, text}});
  page.banner(Page::Tone::bad, text, text);
  page.replay(text, {{text, {{text, 0, 1}}}, {text}, {{.values = {0}}}, text});
  page.chart("lines", LineChart{text, text, text, {{text, {0}, {0}}}});
  page.chart("dots", DotChart{text, text, {{text, 0, 0, 0}}});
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
  EXPECT_EQ(readable_time(3.2), "4 s");
  EXPECT_EQ(readable_time(3 * 3600 + 290), "3 h 05 min");
}

TEST(Report, ALegendListsOnlyTheCurvesThatAreThere) {
  const LineChart chart{"", "", "", {{"absent"}, {"present", {1, 2}, {1, 2}}}};
  for (const std::string& text : {chart.to_svg(), chart.to_html()}) {
    EXPECT_THAT(text, AllOf(HasSubstr("present"), Not(HasSubstr("absent"))));
  }
}

TEST(Report, ImagesBecomeDots) {
  const RgbImage image = to_image({{{{0, 0}, {0, picture_height}}, 300, Stroke::accent}});
  EXPECT_EQ(image.rgb.substr(0, 3), std::string("\xd5\x5e\0", 3));
  EXPECT_EQ(image.rgb.substr(3 * 300, 3), "\xff\xff\xff");
  EXPECT_THAT(to_braille(image, 3, 1), ElementsAre("\u28ff  "));
}

}  // namespace
}  // namespace tapewalk
