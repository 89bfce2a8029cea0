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

// tests/data/format-1 holds files of format version 1. Every later release must open them.
TEST_F(Command, StoredFormatsStillOpen) {
  succeed(fmt::format("cp -r '{}'/* .", test_data("format-1").string()));
  EXPECT_NEAR(succeed("tapewalk eval finished --episodes 5 --json").json().at("eval_return"),
              nlohmann::json::parse(read("finished/summary.json")).at("eval_return"), 0.5);
  succeed("tapewalk train --config finished/config.json --out again");
  succeed("tapewalk report finished --out report");

  const std::string logged = read("interrupted/episodes.csv");
  EXPECT_EQ(succeed("tapewalk train --resume interrupted --json").json().at("steps"), 2000);
  EXPECT_THAT(read("interrupted/episodes.csv"), testing::StartsWith(logged));
  EXPECT_THAT(read("interrupted/updates.csv"), HasSubstr("\n10,2000,"));

  succeed(
      "tapewalk compare --config finished/config.json --vary lr=0.01,0.02 --seeds 1 --out "
      "comparison");
}

}  // namespace
}  // namespace tapewalk
