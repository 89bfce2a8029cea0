#include "apps/command/command_line.hpp"
#include "nn/nn.hpp"
#include "tests/apps/command.hpp"

namespace tapewalk {
namespace {

TEST_F(Command, TrainWritesWhatItsSummarySays) {
  const auto summary = succeed("tapewalk train --episodes 30 --batch-episodes 4 --json").json();
  EXPECT_EQ(summary.at("episodes"), 30);
  EXPECT_EQ(summary.at("gradient_steps"), 8);
  EXPECT_GT(summary.at("steps_per_second"), 0);
  const std::string out = summary.at("out");
  const std::vector<std::string> rows = split(read(out + "/episodes.csv"), '\n');
  EXPECT_EQ(rows[0], "episode,step,return,length");
  EXPECT_THAT(rows.at(30),
              testing::StartsWith(fmt::format("30,{},", summary.at("steps").get<int>())));
  EXPECT_EQ(succeed("tapewalk eval --json " + out).json().at("eval_return"),
            summary.at("eval_return"));
  EXPECT_NE(succeed("tapewalk train --episodes 1 --json").json().at("out"), out);
}

TEST_F(Command, TheTutorialPrintsItsFigures) {
  const Ended ended = succeed("tapewalk train --preset Tutorial");
  EXPECT_THAT(ended.out, AllOf(HasSubstr("First log-probability: -0."), HasSubstr("Episodes: 200"),
                               HasSubstr("Last 20 training episodes: "), HasSubstr("gradient norm"),
                               HasSubstr("The run's score is")));
  EXPECT_THAT(ended.err, AllOf(HasSubstr("100%"), Not(HasSubstr("\x1b"))));
}

TEST_F(Command, AConfigRepeatsARunOnAnyNumberOfThreads) {
  succeed(
      "tapewalk train --algo ppo --env pendulum-v1 --steps 3000 --eval-episodes 2 --seed 5 "
      "--threads 2 --out a");
  succeed("tapewalk train --config a/config.json --threads 1 --out b");
  expect_same_files("a", "b");
  EXPECT_THAT(read("a/updates.csv"), HasSubstr("explained_variance,kl,clip_fraction\n"));
}

TEST_F(Command, FlagsComeBeforeAConfigAsPeopleSaveIt) {
  write_file(here / "mine.json",
             "\xef\xbb\xbf{\r\n \"LR\": \" 0.5 \", \"Batch-Steps\": 1e2, // A note.\r\n "
             "\"hidden\": [3, 4], \"steps\": 9, \"gamma\": 0.5 }\r\n");
  succeed("tapewalk train --config mine.json --gamma 0.25 --episodes 2 --out a");
  EXPECT_THAT(read("a/config.json"),
              AllOf(HasSubstr("\"lr\": 0.5,"), HasSubstr("\"gamma\": 0.25,"), HasSubstr("[3,4]"),
                    HasSubstr("\"batch_steps\": 100,"), Not(HasSubstr("\"steps\""))));
  succeed("tapewalk train --config a/config.json --algo a2c --out b");
}

TEST_F(Command, BadInputIsRefusedBeforeAnyWork) {
  write_file(here / "broken.json", "{\"lr\": ");
  write_file(here / "unknown.json", "{\"speed\": 1}");
  write_file(here / "twice.json", "{\"lr\": 1, \"LR\": 2}");
  write_file(here / "wrong.json", "{\"gamma\": 7}");
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--lr fast", "--lr"},
           {"--lr nan", "--lr"},
           {"--lr 0", "--lr"},
           {"--gamma 1.5", "--gamma"},
           {"--steps 1.5", "--steps"},
           {"--steps 0", "--steps"},
           {"--seed -1", "--seed"},
           {"--hidden 8,,8", "--hidden"},
           {"--hidden 99999", "--hidden"},
           {"--steps 9 --episodes 9", "conflicts"},
           {"--epochs 2", "it needs --algo ppo"},
           {"--batch-steps 9 --batch-episodes 9", "conflicts"},
           {"--env Pong", "Acrobot-v1"},
           {"--algo ddpg", "a2c"},
           {"--preset none", "tutorial"},
           {"--baseline leave-one-out --batch-episodes 1", "--batch-episodes"},
           {"--algo ppo --envs 2 --rollout 2 --minibatch 5", "--minibatch"},
           {"--algo a2c --envs 6e4 --rollout 1e6", "limit"},
           {"--config absent.json", "absent.json"},
           {"--config broken.json", "broken.json"},
           {"--config unknown.json", "speed"},
           {"--config twice.json", "twice"},
           {"--config wrong.json", "wrong.json: \"gamma\""},
           {"--speed 1", "--speed"},
           {"--out broken.json/x", "--out"},
           {"--out .", "never overwritten"},
           {"--out ''", "--out"},
           {"--resume absent", "--resume"},
           {"--resume . --lr 1", "--lr"}}) {
    refuse("tapewalk train " + flags, message);
  }
  EXPECT_FALSE(exists(here / "runs"));
  refuse("tapewalk trian", "train, reason, eval");
}

TEST_F(Command, ADivergedRunSaysWhereAndKeepsItsLogs) {
  refuse("tapewalk train --lr 1e38 --activation relu --hidden 8,8,8,8,8,8,8,8,8,8 --out a",
         "in update 2", 1);
  EXPECT_EQ(split(read("a/updates.csv"), '\n').size(), 3);
  EXPECT_THAT(read("a/report.html"), HasSubstr("diverged"));
}

TEST_F(Command, WhateverAnEnvironmentThrowsLeavesItsRun) {
  refuse("test_program train --env Faulty --out a", "no std::exception", 1);
  EXPECT_THAT(read("a/report.html"), AllOf(HasSubstr("failed"), Not(HasSubstr("<h2>Learning"))));
}

TEST_F(Command, SmallReturnsKeepTheirDigits) {
  EXPECT_THAT(succeed("test_program train --env Tiny --algo ppo --steps 8000 --out a").out,
              HasSubstr("score is 1e-06"));
  EXPECT_THAT(succeed("test_program eval a").out, HasSubstr("mean return 1e-06"));
  EXPECT_THAT(succeed("test_program play a").out, HasSubstr("return 1e-06"));
}

TEST_F(Command, EveryLoggedColumnHasAChart) {
  succeed("tapewalk train --algo ppo --steps 2000 --eval-episodes 0 --out a");
  for (const std::string log : {"a/episodes.csv", "a/updates.csv"}) {
    const std::vector<std::string> columns = split(split(read(log), '\n')[0], ',');
    for (const std::string& name : std::span(columns).subspan(2)) {
      EXPECT_TRUE(exists(here / "a" / (name + ".svg"))) << name;
    }
  }
}

// A stand-in for ffmpeg keeps what it is sent. tests/browser tries the real one.
TEST_F(Command, PlayRecordsEveryFrame) {
  succeed("test_program train --env Filmed --episodes 1 --out a; mkdir tools");
  write_file(here / "tools/ffmpeg", "#!/bin/sh\nfor last; do :; done; cat > \"${last#file:}\"\n");
  succeed("chmod +x tools/ffmpeg; PATH=tools:$PATH test_program play a --record \"it's.GIF\"");
  EXPECT_EQ(read("it's.GIF").size(), 6 * 9);
  refuse("test_program play a --record \"it's.GIF\"", "never overwritten");
  refuse("test_program play a --record a.txt", ".mp4");
  refuse("PATH=" PROGRAMS " test_program play a --record b.gif", "install ffmpeg");
  write_file(here / "tools/ffmpeg", "#!/bin/sh\nexit 1\n");
  refuse("chmod +x tools/ffmpeg; PATH=tools:$PATH test_program play a --record b.gif", "could not",
         1);
}

TEST_F(Command, APolicyServesOnlyItsOwnEnvironment) {
  succeed("tapewalk train --env MountainCar-v0 --steps 1 --eval-episodes 0 --out a");
  refuse("tapewalk eval a --env CartPole-v1", "made for MountainCar-v0");
  refuse("tapewalk eval a --activation relu", "uses tanh");
  refuse("tapewalk eval a/checkpoint.safetensors", "policy.safetensors");
  EXPECT_THAT(succeed("tapewalk play a").out, HasSubstr("Action probabilities"));
  EXPECT_THAT(succeed("tapewalk envs").out, HasSubstr("1 in [-2, 2]"));
}

TEST_F(Command, EvalAsksForWhatAPyTorchFileDoesNotSay) {
  Random random(0);
  Sequential network = mlp({3, 7, 1}, Activation::relu, random);
  save(network, here / "plain");
  refuse("tapewalk eval plain", "--env");
  refuse("tapewalk eval plain --env Pendulum-v1", "--activation");
  refuse("tapewalk eval plain --env CartPole-v1", "3 inputs and 1 outputs");
  EXPECT_LT(succeed("tapewalk eval plain --env Pendulum-v1 --activation relu --episodes 2 --json")
                .json()
                .at("eval_return"),
            -500);
}

TEST_F(Command, OwnNetworksAreASettingOfTheRun) {
  succeed("example_own_network train --episodes 1 --out own");
  refuse("tapewalk train --config own/config.json", "no networks of its own");
  refuse("example_own_network train --hidden 8", "--hidden has no effect");
  succeed("example_own_network train --network mlp --hidden 8 --episodes 1 --out plain");
  succeed("tapewalk eval plain --episodes 1");
  EXPECT_THAT(succeed("example_own_network check").out, HasSubstr("and the networks"));

  succeed("example_puck train --episodes 1 --anneal --out puck");
  refuse("tapewalk eval puck", "the program that has that environment");
}

TEST(OwnProgram, DoesNotTrainWhatTheChecksReject) {
  struct Overreach : Environment {
    Overreach() : Environment({"Overreach", 1, 1, ActionSpace::continuous(1, -1, 1), 5}) {}
    void reset(State /*state*/, Random& /*random*/) const override {}
    Outcome step(State /*state*/, Action action, Random& /*random*/) const override {
      return {action[1], false};
    }
  };
  struct Forgetful : Linear {
    using Linear::Linear;
    void visit(Visitor& visitor) override { visitor.parameter("weight", weight); }
  };
  const NetworkMaker forgetful = [](int inputs, int outputs, Random& random) {
    return std::make_shared<Forgetful>(inputs, outputs, random);
  };
  for (const char* command : {"train", "compare", "check"}) {
    const auto complaint = [&](const Extensions& extensions) {
      const std::array words{"mine", command};
      testing::internal::CaptureStderr();
      EXPECT_EQ(command_line(words.size(), words.data(), extensions), 2);
      return testing::internal::GetCapturedStderr();
    };
    EXPECT_THAT(complaint({.environments = {std::make_shared<Overreach>()}}),
                HasSubstr("no action[1]"));
    EXPECT_THAT(complaint({.networks = {.policy = forgetful}}), HasSubstr("visit() does not name"));
  }
}

TEST_F(SlowCommand, OwnEnvironmentsAndNetworksTrainWithEveryAlgorithm) {
  for (const std::string algo : {"reinforce", "a2c", "ppo"}) {
    succeed(fmt::format("example_puck train --algo {0} --steps 2e5 --out puck-{0}", algo));
    EXPECT_GT(succeed("example_puck eval --json puck-" + algo).json().at("eval_return"), -12)
        << algo;
    succeed(fmt::format("example_own_network train --algo {0} --steps 1e5 --out own-{0}", algo));
    EXPECT_GT(succeed("example_own_network eval --json own-" + algo).json().at("eval_return"), 100)
        << algo;
  }
  refuse("tapewalk eval own-ppo", "the program that trained it");
}

}  // namespace
}  // namespace tapewalk
