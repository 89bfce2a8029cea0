#include "apps/run/history.hpp"
#include "apps/run/log.hpp"
#include "base/random.hpp"
#include "tests/apps/command.hpp"

namespace tapewalk {
namespace {

constexpr const char* small_job =
    "tapewalk train --algo ppo --env Pendulum-v1 --hidden 8 --envs 4 --rollout 50 "
    "--normalize-observations true --eval-episodes 2 ";

TEST_F(SlowCommand, FiftyKillsChangeNoByte) {
  const std::string job = std::string(small_job) + "--steps 4e6 ";
  succeed(job + "--out unbroken");
  Random random(0);
  for (int kills = 0; kills < 50; ++kills) {
    const pid_t child =
        start(fmt::format("exec {} --checkpoint-seconds 0.003",
                          kills == 0 ? job + "--out killed" : "tapewalk train --resume killed"));
    wait_until_there("killed/config.json");
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(40'000)));
    kill(child, SIGKILL);
    ASSERT_EQ(wait_for(child).status, 128 + SIGKILL) << "the job is too short for this machine";
  }
  succeed("tapewalk train --resume killed");
  expect_same_files("unbroken", "killed");
}

TEST_F(Command, CtrlCSavesAndASecondProcessIsTurnedAway) {
  const pid_t child = start(fmt::format("exec {} --steps 1e11 --out 'my run'", small_job));
  wait_until_there("my run/updates.csv");
  refuse("tapewalk train --resume 'my run'", "in use by another process");
  kill(child, SIGINT);
  const Ended ended = wait_for(child);
  EXPECT_EQ(ended.status, 130);
  EXPECT_THAT(ended.err, HasSubstr("train --resume 'my run'"));
  succeed("tapewalk eval 'my run' --episodes 1");
}

TEST_F(Command, AFolderThatCannotBeLockedIsNotUsed) {
  refuse("NO_LOCKS=1 test_program train --episodes 1 --out a", "cannot lock a");
  EXPECT_FALSE(exists(here / "a/config.json"));
}

// A limit on the size of files fails a write just as a full disk does.
TEST_F(Command, AFullDiskLeavesARunThatResumes) {
  const std::string job = std::string(small_job) + "--steps 50000 --epochs 1 ";
  succeed(job + "--out unbroken");
  refuse("ulimit -f 32; " + job + "--checkpoint-seconds 0 --out full", "cannot write", 1);
  succeed("tapewalk eval full --episodes 1");
  succeed("tapewalk train --resume full");
  expect_same_files("unbroken", "full");
}

TEST_F(Command, DamageIsNamedAndNothingIsTouched) {
  succeed(std::string(small_job) + "--steps 1000 --out good");
  const auto expect_refused = [&](const std::string& file, const std::string& bytes,
                                  const std::string& message) {
    succeed("rm -rf bad before; cp -r good bad");
    write_file(here / "bad" / file, bytes);
    succeed("cp -r bad before");
    refuse("tapewalk train --resume bad", message);
    expect_same_files("before", "bad");
  };
  std::string checkpoint = read("good/checkpoint.safetensors");
  expect_refused("checkpoint.safetensors", checkpoint.substr(0, checkpoint.size() - 5), "cut off");
  checkpoint.back() ^= 1;
  expect_refused("checkpoint.safetensors", checkpoint, "damaged");
  expect_refused("updates.csv", "update\n", "updates.csv is missing or cut short");
  std::string config = read("good/config.json");
  expect_refused("config.json", config.replace(config.find("\"seed\": 0"), 9, "\"seed\": 1"),
                 "has been changed");
}

TEST_F(Command, AResavedLogGivesTheSameRunOrIsRefused) {
  succeed(std::string(small_job) + "--steps 2400 --epochs 1 --out saved; cp -r saved clean");
  succeed("tapewalk train --resume clean --steps 3200");
  const auto edit = [&](const std::string& script) {
    succeed("rm -rf edited; cp -r saved edited; for log in edited/*.csv; do " + script +
            " <$log >new; mv new $log; done");
  };
  for (
      const char* script :
      {R"(awk '{ print $0 "\r" }')", R"(awk 'NR == 1 { printf "\357\273\277" } { print }')",
       R"(sed 's/[^,]*/"&"/g')", "tr ,. ';,'", R"(tr , '\t')", "tr a-z A-Z", "sed 's/$/,,/'",
       R"(awk '{ printf "%s%s", end, $0; end = "\n\n" }')",
       R"(awk -F, -v OFS=', ' 'NR > 1 { $2 = sprintf("%.8E", $2); $3 = sprintf("%.30f", $3) } 1')"}) {
    edit(script);
    succeed("tapewalk train --resume edited --steps 3200");
    expect_same_files("clean", "edited");
  }
  for (const auto& [script, cause] : std::map<std::string, std::string>{
           {R"(awk -F, -v OFS=, 'NR > 1 { $3 = sprintf("%.2f", $3) } 1')", "rounded"},
           {"sed 3d", "rows have been removed"},
           {"sed '$d'", "cut short"},
           {"sed 's/^/,/'", "not a number|columns have been changed"},
           {R"(tr '\n' '\r')", "CR alone"},
           {"iconv -t UTF-16", "UTF-16"}}) {
    edit(script);
    succeed("rm -rf before; cp -r edited before");
    const Ended ended = run("tapewalk train --resume edited --steps 3200");
    EXPECT_EQ(ended.status, 2) << script;
    EXPECT_THAT(ended.err, testing::ContainsRegex(cause));
    expect_same_files("before", "edited");
  }
}

TEST(Log, TakesANewColumnAndStillGoesBackToAnEarlierCheckpoint) {
  const ScratchFolder folder;
  const auto metric = [](const char* name, double value) {
    Metrics one;
    one.add(name, value);
    return one;
  };
  Log::Notes notes;
  {
    Log log(folder / "log.csv", {"step"});
    log.open();
    log.add({123456789}, metric("a", 0.1));
    log.sync(notes);
    log.add({2}, metric("B, c", -0.0));
  }
  EXPECT_EQ(read_file(folder / "log.csv"), "step,a,\"b, c\"\n123456789,0.1,\n2,,0\n");
  Log log(folder / "log.csv", {"step"});
  log.go_on_from(notes);
  log.open();
  EXPECT_EQ(read_file(folder / "log.csv"), "step,a,\"b, c\"\n123456789,0.1,\n");
}

TEST_F(Command, ClosedStandardStreamsChangeNoFile) {
  const std::string job = std::string(small_job) + "--steps 2000 --epochs 1 ";
  succeed(job + "--out open");
  succeed(job + "--out closed <&- >&- 2>&-");
  expect_same_files("open", "closed");
}

TEST_F(Command, CtrlCDoesNotWaitForAnEvaluation) {
  const pid_t child = start(
      "exec test_program train --env Endless --algo a2c --steps 1 --eval-episodes 1e6 --out a");
  wait_until_there("a/policy.safetensors");
  kill(child, SIGINT);
  EXPECT_EQ(wait_for(child).status, 130);
  EXPECT_FALSE(exists(here / "a/summary.json"));
  EXPECT_THAT(read("a/report.html"), HasSubstr("Stopped and saved"));
}

TEST_F(Command, AFinishedRunGoesOnToALargerBudget) {
  const std::string job = std::string(small_job) + "--epochs 1 --anneal false ";
  succeed(job + "--steps 2000 --out straight");
  succeed(job + "--steps 1000 --out extended");
  EXPECT_THAT(succeed("tapewalk train --resume extended").out,
              AllOf(HasSubstr("Nothing was left to train"), Not(HasSubstr("Trained"))));
  refuse("tapewalk train --resume extended --steps 900", "already taken");
  refuse("tapewalk train --resume extended --episodes 2", "already taken");
  EXPECT_THAT(succeed("tapewalk train --resume extended --steps 2000").out,
              HasSubstr("the last 1,000 steps"));
  for (const std::string file : {"config.json", "updates.csv", "policy.safetensors"}) {
    EXPECT_EQ(read("extended/" + file), read("straight/" + file)) << file;
  }
}

TEST_F(Command, AnAnnealedRateFollowsTheLargerBudget) {
  succeed(std::string(small_job) + "--epochs 1 --anneal --lr 0.01 --steps 400 --out a");
  succeed("tapewalk train --resume a --steps 800");
  EXPECT_THAT(read_history(here / "a").find("learning_rate")->curve.y,
              are_near({0.01, 0.005, 0.005, 0.0025}));
}

TEST_F(Command, ARunWithoutItsCheckpointIsRefusedAndLeftAlone) {
  succeed(std::string(small_job) + "--steps 400 --epochs 1 --out a; rm a/checkpoint.safetensors");
  for (const char* loss : {":", "rm a/summary.json"}) {
    succeed(fmt::format("{}; rm -rf before; cp -r a before", loss));
    refuse("tapewalk train --resume a --steps 800", "use --from");
    succeed("diff -r before a");
  }
}

TEST_F(Command, AStoppedRunTakesASmallerBudgetAndOtherEvaluations) {
  const pid_t child =
      start(fmt::format("exec {} --steps 1e11 --checkpoint-seconds 0 --out a", small_job));
  wait_until_there("a/evaluations.csv");
  wait_until_there("a/policy.safetensors");
  while (read("a/updates.csv").find("\n2,") == std::string::npos) std::this_thread::yield();
  kill(child, SIGINT);
  ASSERT_EQ(wait_for(child).status, 130);

  // A budget that is used up already ends the run, and the config tells what it took.
  const auto ended = succeed("tapewalk train --resume a --steps 1 --eval-episodes 0 --json").json();
  EXPECT_TRUE(ended.at("score").is_null());
  const int steps = ended.at("steps");
  EXPECT_EQ(nlohmann::json::parse(read("a/config.json")).at("steps"), steps);

  const auto longer =
      succeed(
          fmt::format("tapewalk train --resume a --steps {} --eval-episodes 3 --json", steps + 200))
          .json();
  EXPECT_EQ(longer.at("steps"), steps + 200);
  EXPECT_EQ(longer.at("eval_episodes"), 3);
}

}  // namespace
}  // namespace tapewalk
