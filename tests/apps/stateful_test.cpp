// Stateful environments, frames and the homework, through the command.

#include "tests/apps/command.hpp"
#include "tests/gymnasium/python.hpp"

namespace tapewalk {
namespace {

class StatefulCommand : public Command {
 protected:
  // Kills the job a few times once it has a checkpoint. Returns what the last part printed.
  Ended finish_after_kills(const std::string& job, const std::string& resume, int kills) {
    for (int i = 0; i < kills; ++i) {
      const std::string before = i == 0 ? "" : read("killed/checkpoint.safetensors");
      const pid_t child = start(
          fmt::format("exec {} --checkpoint-seconds 0", i == 0 ? job + " --out killed" : resume));
      wait_until_there("killed/checkpoint.safetensors");
      for (int changes = 0, waits = 0; changes < 3 && waits < 10'000; ++waits) {
        std::this_thread::sleep_for(std::chrono::milliseconds(3));
        changes += read("killed/checkpoint.safetensors") == before ? 0 : 1;
      }
      kill(child, SIGKILL);
      EXPECT_EQ(wait_for(child).status, 128 + SIGKILL) << "the job is too short for this machine";
    }
    return succeed(resume);
  }
};

class GymCommand : public StatefulCommand {
 protected:
  void SetUp() override {
    const std::string path = python_with_gymnasium();
    if (path.empty()) GTEST_SKIP() << "set TAPEWALK_PYTHON to a Python that has Gymnasium";
    python = " --python " + path;
    train = "tapewalk train --algo ppo --hidden 4 --envs 3 --rollout 17 --eval-episodes 2" + python;
    walk = train + " --env gym:toys:Walk-v0";
  }

  std::string python, train, walk;
};
using SlowGymCommand = GymCommand;

TEST_F(StatefulCommand, FramesAreStoredWithTheRunAndItsPolicy) {
  const Ended trained = succeed("tapewalk train --frames 3 --steps 500 --out run --json");
  EXPECT_EQ(nlohmann::json::parse(read("run/config.json"))["frames"], 3);
  EXPECT_THAT(read("run/policy.safetensors"), HasSubstr("[32,12]"));
  EXPECT_EQ(succeed("tapewalk eval run --json").json()["eval_return"],
            trained.json()["eval_return"]);
  succeed("tapewalk play run");
  refuse("tapewalk train --frames 0", "--frames");
}

#ifdef TAPEWALK_BOX2D
TEST_F(StatefulCommand, AKilledLanderResumesToTheSameBytesOnAnyNumberOfThreads) {
  const std::string job =
      "tapewalk train --env LunarLander-v3 --env-option enable_wind=true --algo ppo --frames 2 "
      "--hidden 8 --envs 5 --rollout 30 --epochs 1 --steps 15000 --eval-episodes 2";
  succeed(job + " --threads 1 --out unbroken");
  const Ended ended = finish_after_kills(job, "tapewalk train --resume killed", 2);
  EXPECT_THAT(ended.err, Not(HasSubstr("did not repeat")));
  expect_same_files("unbroken", "killed");
  EXPECT_THAT(read("killed/report.html"), HasSubstr("Land between the flags"));
}

TEST_F(StatefulCommand, TooManyLandersRunOutOfMemoryAndSaySo) {
  if (run("ulimit -v 500000 && tapewalk --help").status != 0) {
    GTEST_SKIP() << "as under a sanitizer";
  }
  for (const int copies : {2000, 65536}) {  // The first fit until Box2D fills their worlds.
    const Ended ended =
        run(fmt::format("ulimit -v 500000; tapewalk train --env LunarLander-v3 --algo ppo --envs "
                        "{} --rollout 1 --updates 1 --threads 2",
                        copies));
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, AllOf(HasSubstr("out of memory"), HasSubstr("--envs")));
  }
}
#endif

TEST_F(GymCommand, NumbersInInfoReachTheLogAndTheSummary) {
  const Ended ended = succeed(train +
                              " --env gym:toys:Told-v0 --steps 51 --out run --json --env-option "
                              "'info=dict(is_success=True) if t == 8 else {}'");
  EXPECT_EQ(ended.json()["eval_metrics"]["is_success"], 1);
  EXPECT_THAT(read("run/episodes.csv"), HasSubstr("length,is_success\n"));
}

TEST_F(GymCommand, AKilledRunResumesToTheSameBytesOnAnyNumberOfWorkers) {
  const std::string job = walk + " --steps 8000";
  succeed(job + " --threads 1 --out unbroken");
  finish_after_kills(job, "tapewalk train --resume killed --env gym:toys:Walk-v0" + python, 1);
  expect_same_files("unbroken", "killed");
  EXPECT_THAT(read("killed/report.html"), HasSubstr("iVBORw0KGgo"));  // A PNG file, in base 64.
}

TEST_F(GymCommand, AnEpisodeThatComesOutDifferentlyIsStartedAfresh) {
  succeed(walk + " --env-option trouble=unseeded --steps 51 --out run");
  EXPECT_THAT(
      succeed("tapewalk train --resume run --steps 102 --env gym:toys:Walk-v0" + python).err,
      HasSubstr("did not repeat 3 unfinished episodes"));
}

TEST_F(GymCommand, ARunOfTheSecondReleaseGoesOnWithItsEpisodes) {
  succeed(fmt::format("cp -r '{}' a", test_data("0.2.0/python").string()));
  EXPECT_THAT(succeed("tapewalk train --resume a --steps 12" + python).err,
              Not(HasSubstr("did not repeat")));
}

// The figures are those that the second release gave for the same commands.
TEST_F(GymCommand, ARunOfTheSecondReleaseKeepsItsRawImages) {
  succeed(fmt::format("cp -r '{}' a", test_data("0.2.0/images").string()));
  const std::string rest = " --env gym:toys:Told-v0 --json" + python;
  const auto score = [&](const std::string& command) -> double {
    return succeed("tapewalk " + command + rest).json().at("eval_return");
  };
  EXPECT_NEAR(score("eval a --episodes 1"), 167.5002, 1e-3);
  EXPECT_NEAR(score("train --from a --algo ppo --lr 1e-12 --updates 1 --rollout 2 --out b"),
              167.5002, 1e-2);
  refuse("tapewalk eval a --env-option image_layout=hwc" + rest, "image_layout=raw");
  EXPECT_NEAR(score("train --resume a --steps 60"), 256.9766, 1e-2);
  EXPECT_NEAR(score("eval a --episodes 1"), 256.9766, 1e-2);
}

// Its plan is made as that release wrote one, with no word of a layout.
TEST_F(GymCommand, AComparisonOnRawImagesTakesMoreSeeds) {
  const std::string job =
      fmt::format("tapewalk compare --config '{}' --env gym:toys:Told-v0 --out a{} --seeds ",
                  test_data("0.2.0/images/config.json").string(), python);
  succeed(job + "1");
  succeed(
      "grep image_layout a/compare.json && grep -v image_layout a/compare.json > plan && mv plan "
      "a/compare.json");
  succeed(job + "2");
  EXPECT_TRUE(exists(here / "a/runs/1/seed-1/policy.safetensors"));
}

TEST_F(GymCommand, ARunOnImagesResumesToTheSameBytes) {
  const std::string job = train +
                          " --env gym:toys:Told-v0 --frames 2 --anneal false --env-option "
                          "'sees=Box(0, 255, (6, 6, 3), np.uint8)' "
                          "--env-option 'shows=np.arange(t, 108 + t, dtype=np.uint8).reshape(6, 6, "
                          "3)' --env-option pays=a";
  succeed(job + " --steps 102 --out unbroken");
  succeed(job + " --steps 51 --out halves");
  succeed("tapewalk train --resume halves --steps 102 --env gym:toys:Told-v0" + python);
  EXPECT_THAT(read("halves/config.json"), AllOf(HasSubstr("\"hwc\""), HasSubstr("\"cnn\"")));
  EXPECT_EQ(read("halves/policy.safetensors"), read("unbroken/policy.safetensors"));
}

TEST_F(GymCommand, AStoredRunImportsNoModuleUnasked) {
  write_file(here / "mine.py", "open('imported', 'w')\nimport toys\n");
  succeed(train + " --env gym:mine:Doors-v0 --steps 51 --out run");
  ASSERT_TRUE(remove(here / "imported"));
  for (const char* command : {"eval run", "play run", "train --resume run --steps 102",
                              "train --config run/config.json"}) {
    refuse(fmt::format("tapewalk {}{}", command, python), "add --env gym:mine:Doors-v0");
  }
  succeed("tapewalk report run --out report");
  EXPECT_FALSE(exists(here / "imported"));
  succeed("tapewalk eval run --episodes 1 --env=gym:mine:Doors-v0" + python);

  // Gymnasium's own need no consent, and nothing in the current folder stands in for a library.
  write_file(here / "json.py", "raise SystemExit(9)\n");
  succeed(train + " --env gym:CartPole-v1 --steps 51 --out own");
  succeed("tapewalk eval own --episodes 1" + python);
}

TEST_F(GymCommand, APrintLeavesTheJsonClean) {
  const Ended ended = succeed(walk + " --env-option trouble=print --steps 51 --json");
  EXPECT_EQ(ended.json()["eval_return"], 10);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("a word from"), HasSubstr("its C library")));
}

TEST_F(GymCommand, AnExceptionShowsItsTracebackAndKeepsTheRun) {
  const Ended ended = run(walk + " --env-option trouble=raise --out run");
  EXPECT_EQ(ended.status, 1);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("Traceback"), HasSubstr("the wheel came off")));
  EXPECT_THAT(read("run/summary.json"), HasSubstr("the wheel came off"));
}

TEST_F(GymCommand, AWorkerThatHangsEndsWhenWeAreKilled) {
  const pid_t child = start("exec " + walk + " --env-option trouble=hang --threads 1");
  wait_until_there("pid");
  const std::string is_running = "ps -o state= -p " + read("pid") + " | grep -qv Z";
  succeed(is_running);
  kill(child, SIGKILL);
  wait_for(child);
  succeed("for i in $(seq 500); do " + is_running + " || exit 0; sleep 0.01; done; exit 1");
}

TEST_F(GymCommand, AComparisonVariesOptionsAndPrintsItsInterpreter) {
  const std::string compare =
      "tapewalk compare --env gym:toys:Walk-v0 --vary env.pay=1,3 --seeds 2 --steps 10 "
      "--batch-episodes 2 --eval-episodes 1" +
      python;
  succeed(compare + " --out grid");
  EXPECT_THAT(read("grid/summary.csv"), AllOf(HasSubstr(",10,"), HasSubstr(",30,")));
  EXPECT_THAT(succeed(compare + " --out jobs --print-commands").out, HasSubstr("--python"));
}

TEST_F(GymCommand, RunsOfAnEditedEnvironmentAreNeverPooled) {
  const std::string source =
      "import gymnasium as g\nclass E(g.Env):\n"
      "  observation_space = action_space = g.spaces.Discrete(2)\n"
      "  def reset(self, seed=None, options=None): return 0, {{}}\n"
      "  def step(self, action): return 0, {}, True, False, {{}}\n"
      "g.register('E-v0', E, max_episode_steps=5)\n";
  const std::string job =
      "tapewalk compare --env gym:mine:E-v0 --updates 1 --batch-episodes 2 "
      "--eval-episodes 1 --out a --json" +
      python + " --seeds ";
  write_file(here / "mine.py", fmt::format(fmt::runtime(source), 1));
  succeed(job + "1");
  write_file(here / "mine.py", fmt::format(fmt::runtime(source), 100));
  const auto settings = succeed(job + "2").json().at("settings");
  ASSERT_EQ(settings.size(), 2);
  EXPECT_THAT(settings[0].at("setting"), testing::StartsWith("source_hash="));
}

TEST_F(SlowGymCommand, ADictEnvironmentIsLearnedWithTheGeneralDefaults) {
  for (int seed = 1000; seed < 1003; ++seed) {
    const Ended ended = succeed(fmt::format(
        "tapewalk train --env gym:toys:Doors-v0 --algo ppo --steps 2e4 --seed {} --json{}", seed,
        python));
    EXPECT_EQ(ended.json()["eval_return"], 1) << seed;
  }
}

}  // namespace
}  // namespace tapewalk
