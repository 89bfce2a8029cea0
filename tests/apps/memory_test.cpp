// The command, with networks that remember and see.

#include "tests/apps/command.hpp"

namespace tapewalk {
namespace {

TEST_F(SlowCommand, KillsChangeNoByteOfARunWithMemoryOrImages) {
  for (const auto& [name, flags] :
       {std::pair("memory", "--algo ppo --network lstm --hidden 8 --rollout 20 --steps 1e6"),
        {"images",
         "--algo dqn --env Bricks --frames 2 --hidden 8 --rollout 16 --buffer 3000 "
         "--learning-starts 200 --steps 3e5"}}) {
    const std::string job = fmt::format("tapewalk train {} --eval-episodes 2 --threads 1", flags);
    succeed(fmt::format("{} --out unbroken-{}", job, name));
    Random random(0);
    for (int kills = 0; kills < 8; ++kills) {
      const pid_t child =
          start(fmt::format("exec {} --out {} --continue --checkpoint-seconds 0", job, name));
      wait_until_there(fmt::format("{}/checkpoint.safetensors", name));
      std::this_thread::sleep_for(std::chrono::microseconds(random.below(40'000)));
      kill(child, SIGKILL);
      ASSERT_EQ(wait_for(child).status, 128 + SIGKILL) << "the job is too short for this machine";
    }
    succeed(fmt::format("tapewalk train --resume {}", name));
    expect_same_files(fmt::format("unbroken-{}", name), name);
  }
}

constexpr const char* one_small_update = " --algo a2c --updates 1 --envs 2 --eval-episodes 1 ";

TEST_F(Command, ARunStartsFromAnLstmThatHasNoOtherHiddenLayer) {
  succeed(fmt::format("tapewalk train --network lstm --hidden 4 {} --out a", one_small_update));
  succeed(fmt::format("tapewalk train --from a {} --out b", one_small_update));
  EXPECT_THAT(read_file(here / "b/config.json"), HasSubstr("lstm"));
}

TEST_F(Command, NetworksWithTheirOwnDefaultsAreLabelledByTheNetworkAlone) {
  const auto settings =
      succeed(
          fmt::format("tapewalk compare --env Bricks --vary network=mlp,cnn --seeds 1 --json {}",
                      one_small_update))
          .json()
          .at("settings");
  EXPECT_EQ(settings[0].at("setting"), "network=cnn");
  EXPECT_EQ(settings[1].at("setting"), "network=mlp");
}

}  // namespace
}  // namespace tapewalk
