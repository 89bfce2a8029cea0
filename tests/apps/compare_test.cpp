#include "apps/run/comparison.hpp"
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
  EXPECT_THAT(read("direct/report.html"), HasSubstr("more seeds are needed: at least 5"));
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

// The second setting acts well and the first at random, but three seeds cannot show it.
TEST_F(Command, AComparisonIsSortedAndHasItsCurves) {
  const std::string text = succeed(
                               "test_program compare --env Growing --steps 2e4 --vary lr=1e-6,0.1 "
                               "--seeds 3 --metric recent --out a")
                               .out;
  EXPECT_LT(text.find("lr=0.1"), text.find("lr=1e-06"));
  EXPECT_THAT(text, HasSubstr("No setting is clearly the best. lr=0.1 has the highest score"));
  const std::vector<std::string> rows = split(read("a/curves.csv"), '\n');
  EXPECT_EQ(rows[0], "setting,column,step,iqm,lower_quartile,upper_quartile");
  EXPECT_THAT(rows, testing::Contains(testing::MatchesRegex("lr=0.1,length,[0-9]+,5,5,5")));
}

TEST_F(SlowCommand, AClearDifferenceGetsAVerdict) {
  const std::string text = succeed("tapewalk compare --steps 5e4 --vary lr=1e-6,0.01").out;
  EXPECT_THAT(text, AllOf(HasSubstr("A is better"), HasSubstr("The best is lr=0.01.")));
}

TEST_F(Command, AComparisonTakesMoreValuesAndSeeds) {
  const std::string job = "tapewalk compare --episodes 5 --eval-episodes 2 ";
  succeed(job + "--vary lr=0.1,0.01,0.03 --seeds 3 --out whole");
  succeed(job + "--vary lr=0.1 --seeds 2 --out grown");
  const auto untouched = last_write_time(here / "grown/runs/1-0.1/seed-0/summary.json");
  succeed(job + "--vary lr=0.01,0.1 --seeds 3 --out grown");
  succeed(job + "--vary lr=0.03 --seeds 2 --out grown");
  succeed(job + "--vary lr=0.03 --seed 2 --seeds 1 --out grown");
  EXPECT_EQ(last_write_time(here / "grown/runs/1-0.1/seed-0/summary.json"), untouched);
  EXPECT_EQ(read("grown/summary.csv"), read("whole/summary.csv"));
  EXPECT_EQ(read("grown/runs.csv"), read("whole/runs.csv"));

  const std::vector<std::string> rows = split(read("grown/runs.csv"), '\n');
  ASSERT_EQ(rows.size(), 11);
  const std::vector<std::string> names = split(rows[0], ',');
  const auto cell = [&](const char* name) {
    return split(rows[2], ',').at(index_of_name(name, names));
  };
  EXPECT_EQ(cell("lr"), "0.01");
  EXPECT_EQ(cell("seed"), "1");
  EXPECT_EQ(std::stod(cell("score")), Summary::read(here / "grown" / cell("folder")).score());
}

TEST_F(Command, ReportNamesTheMissingJobsAndTheirLinesRunAgain) {
  succeed(std::string(grid) + "--out sweep --print-commands > jobs");
  succeed("sed '2,4d;9d' jobs | sh; rm sweep/runs/1-*/seed-0/summary.json");
  const Ended partial = succeed("tapewalk report sweep --json --out partial");
  EXPECT_THAT(partial.err,
              HasSubstr("missing 5 of its 12 jobs. As lines of --print-commands: 1-4,9"));
  EXPECT_EQ(partial.json().at("missing").size(), 5);
  EXPECT_THAT(read("partial/report.html"), HasSubstr("Not started: sweep/runs/1-0.1-4/seed-2"));
  succeed("sh -e jobs");
  EXPECT_EQ(succeed("tapewalk report sweep").err, "");
  refuse("sed -n '1s/--seed 0/--seed 9/p' jobs | sh", "other settings");
}

TEST_F(Command, APolicyThatMustBeRandomGetsItsDue) {
  const std::string job = "--env ShortCorridor --steps 2000 --eval-episodes 20 --json";
  const auto summary = succeed("tapewalk train --out a " + job).json();
  EXPECT_EQ(summary.at("eval_return"), -1000);
  EXPECT_GT(summary.at("eval_return_sampled"), -50);
  EXPECT_EQ(summary.at("score"), summary.at("eval_return_sampled"));
  EXPECT_THAT(read("a/report.html"), HasSubstr("After training, sampling its actions"));
  EXPECT_EQ(succeed("tapewalk compare --seeds 1 " + job).json().at("settings")[0].at("iqm"),
            summary.at("score"));
}

TEST_F(Command, AComparisonHasOneMeasure) {
  const std::string job =
      "tapewalk compare --episodes 10 --seeds 4 --vary eval-episodes=0,5 --json";
  const auto summary = succeed(job + " --out a").json();
  EXPECT_EQ(summary.at("settings")[0].at("scores"), summary.at("settings")[1].at("scores"));
  EXPECT_THAT(summary.at("measure"), HasSubstr("not every run has an evaluation"));

  const auto entropy = succeed("tapewalk report a --metric Entropy --json").json();
  EXPECT_NEAR(entropy.at("settings")[0].at("iqm"), 0.6, 0.1);
  refuse("tapewalk report a --metric entropee", "gradient_norm");
  refuse("tapewalk compare --episodes 1 --seeds 50 --metric kl --out b", "--metric");
  EXPECT_FALSE(exists(here / "b/runs/1/seed-49"));
}

TEST_F(Command, AnExceptionEndsOneRunOfAComparison) {
  const Ended ended = succeed(
      "test_program compare --env Touchy --algo ppo --steps 6000 --envs 4 --rollout 60 --vary "
      "lr=1e-9,0.1 --seeds 4 --eval-episodes 0 --out a --json");
  EXPECT_THAT(ended.err, testing::ContainsRegex("Failed: a/runs/2-0.1/seed-3: .*the belt snapped"));
  EXPECT_EQ(ended.json().at("settings")[0].at("diverged"), 0);
  EXPECT_TRUE(ended.json().at("settings")[1].at("iqm").is_null());
  EXPECT_EQ(ended.json().at("verdicts")[0].at("verdict"), "A is better");
}

// A byte added to the program stands for an edit that no first update would show.
TEST_F(Command, RunsOfEditedCodeAreNeverPooled) {
  const std::string job = "./mine compare --episodes 4 --eval-episodes 2 --out a --json --seeds ";
  succeed("cp " PROGRAMS "/tapewalk mine; " + job + "2");
  EXPECT_EQ(succeed(job + "3").json().at("settings").size(), 1);
  const auto settings = succeed("echo >> mine; " + job + "5").json().at("settings");
  ASSERT_EQ(settings.size(), 2);
  EXPECT_EQ(settings[0].at("scores").size() * settings[1].at("scores").size(), 3 * 2);
  EXPECT_THAT(settings[0].at("setting"), testing::StartsWith("program_hash="));

  // A run that both have trained is pooled with the runs of neither.
  succeed("rm a/runs/1/seed-0/summary.json");
  EXPECT_EQ(succeed(job + "5").json().at("settings").size(), 3);
}

TEST_F(Command, RunsFromOtherStartingWeightsAreNeverPooled) {
  const std::string job = "tapewalk train --episodes 1 --eval-episodes 1";
  succeed(fmt::format(
      "for w in 1 2; do {0} --seed $w --out w$w; cp w$w/policy.safetensors w.safetensors; "
      "for s in 1 2; do {0} --from w.safetensors --seed $w$s --out all/$w$s; done; done",
      job));
  const auto settings = succeed("tapewalk report all --json").json().at("settings");
  ASSERT_EQ(settings.size(), 2);
  EXPECT_EQ(settings[0].at("scores").size(), 2);
  EXPECT_THAT(settings[0].at("setting"), testing::StartsWith("start_hash="));
}

TEST_F(Command, ALabelHasOnlyWhatWasVaried) {
  const auto settings =
      succeed(
          "example_own_algorithm compare --vary algo=ppo,kl-penalty --updates 1 --seeds 1 "
          "--eval-episodes 1 --json")
          .json()
          .at("settings");
  EXPECT_EQ(settings[0].at("setting"), "algo=kl-penalty");
  EXPECT_EQ(settings[1].at("setting"), "algo=ppo");
}

// EDITED changes the network in a way that no hash covers.
TEST_F(Command, TwoResultsOfOneSeedAreKeptApartByTheirFolders) {
  const std::string job = "test_program compare --env CartPole-v1 --episodes 9 --eval-episodes 2 ";
  succeed(job + "--seeds 2 --out before");
  succeed("EDITED=1 " + job + "--seeds 2 --out after; cp -r before copy; mkdir links");
  succeed("ln -s ../before/runs/1/seed-0 ../before/runs/1/seed-1 ../links links");

  succeed("tapewalk report before after --out one; tapewalk report after before/ --out other");
  EXPECT_EQ(read("one/summary.csv"), read("other/summary.csv"));
  EXPECT_THAT(read("one/summary.csv"), AllOf(HasSubstr("from_folder=after,after,2,"),
                                             HasSubstr("from_folder=before,before,2,")));
  for (const std::string folders : {"before copy", "links"}) {
    const auto settings = succeed("tapewalk report --json " + folders).json().at("settings");
    ASSERT_EQ(settings.size(), 1);
    EXPECT_EQ(settings[0].at("scores").size(), 2);
  }
}

TEST_F(Command, ReportRefusesLogsThatAreCutShort) {
  succeed("tapewalk train --episodes 9 --batch-episodes 1 --eval-episodes 0 --out a");
  for (const std::string log : {"episodes.csv", "updates.csv"}) {
    for (const std::string cut : {"head -n 6", "head -c 120"}) {
      succeed(fmt::format("rm -rf b; cp -r a b; {0} a/{1} > b/{1}", cut, log));
      refuse("tapewalk report b", "cut short");
    }
  }
}

TEST_F(Command, ARunThatIsGoingIsReadUpToItsLastWholeRow) {
  succeed("tapewalk train --episodes 9 --batch-episodes 1 --eval-episodes 0 --out a");
  succeed("rm a/summary.json; printf 10,2 >> a/episodes.csv; printf 10 >> a/updates.csv");
  EXPECT_EQ(read_run(here / "a")->history.episodes, 9);
}

// Settings whose runs have these scores, where NaN stands for a run that failed.
Comparison comparison_of(const std::vector<Sample>& scores) {
  StoredRuns runs;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (const double score : scores[i]) {
      const std::int64_t seed = runs.size();
      runs.push_back(std::make_shared<StoredRun>(
          StoredRun{.folder = "",
                    .choices = {{"env", "any"}, {"lr", std::to_string(i)}},
                    .seed = seed,
                    .is_over = true,
                    .summary = {.failure = std::isnan(score) ? "diverged" : ""},
                    .figures = {{"recent", score}}}));
    }
  }
  return {runs, "recent"};
}

TEST(Comparison, AFailedRunRanksStrictlyLast) {
  const Comparison result = comparison_of({Sample(10, NAN), Sample(10, 500), {1, 2, 3, NAN}});
  EXPECT_EQ(result.settings[0].score, no_score);
  EXPECT_EQ(result.settings[2].score, 1.5);
  EXPECT_EQ(result.verdicts[1].a, 1);
  EXPECT_EQ(result.verdicts[1].b, 0);
  EXPECT_EQ(result.verdicts[1].kind, Comparison::Verdict::a_is_higher);
  Page page("");
  EXPECT_THAT(add_comparison(page, result),
              AllOf(HasSubstr("failed to 3"), Not(HasSubstr("solved"))));
}

TEST(Comparison, ACleanWinGetsAVerdictOrAsksForSeeds) {
  const auto ladder = [](int settings, int seeds) {
    std::vector<Sample> scores(settings);
    for (int i = 0; i < settings * seeds; ++i) scores[i / seeds].push_back(i);
    return comparison_of(scores);
  };
  for (const Comparison& result : {ladder(24, 10), ladder(4, 5)}) {
    EXPECT_EQ(result.verdicts.size(), result.settings.size() == 4 ? 6 : 23);
    for (const auto& each : result.verdicts) EXPECT_EQ(each.kind, Comparison::Verdict::a_is_higher);
  }
  EXPECT_EQ(ladder(4, 4).verdicts[0].kind, Comparison::Verdict::too_few_seeds);
  EXPECT_EQ(ladder(4, 4).seeds_needed(), 5);
}

}  // namespace
}  // namespace tapewalk
