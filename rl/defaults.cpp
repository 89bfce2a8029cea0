// Tuned on seeds below 1000; docs/results.md scores them on others.

#include "rl/defaults.hpp"

#include "base/text.hpp"

namespace tapewalk {
namespace {

// A row without an environment serves any that has no row of its own.
const std::vector<Settings>& tuned() {
  // clang-format off
  static const std::vector<Settings> rows{
    {.env = "", .algo = Algorithm::reinforce, .steps = 1'000'000, .init = Init::orthogonal,
     .lr = 1e-2, .anneal = true, .normalize_advantages = true, .normalize_observations = true,
     .normalize_rewards = true, .normalize_actions = true, .baseline = Baseline::value,
     .batch_episodes = 0, .batch_steps = 800},
    {.env = "CartPole-v1", .algo = Algorithm::reinforce, .steps = 1'000'000, .lr = 1e-2,
     .anneal = true, .normalize_advantages = true, .batch_episodes = 4},
    {.env = "Acrobot-v1", .algo = Algorithm::reinforce, .steps = 1'000'000,
     .init = Init::orthogonal, .lr = 2e-2, .anneal = true, .gamma = 0.98,
     .normalize_advantages = true, .normalize_observations = true, .normalize_rewards = true,
     .baseline = Baseline::value, .batch_episodes = 4},
    {.env = "Pendulum-v1", .algo = Algorithm::reinforce, .steps = 1'500'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 2e-3, .critic_lr = 1e-2, .anneal = true, .gamma = 0.95,
     .normalize_advantages = true, .normalize_rewards = true, .baseline = Baseline::value,
     .batch_episodes = 2},
    {.env = "MountainCar-v0", .algo = Algorithm::reinforce, .steps = 1'000'000,
     .init = Init::orthogonal, .lr = 1e-2, .anneal = true, .normalize_advantages = true,
     .normalize_observations = true, .normalize_rewards = true, .baseline = Baseline::value,
     .batch_episodes = 4},
    {.env = "MountainCarContinuous-v0", .algo = Algorithm::reinforce, .steps = 1'000'000,
     .init = Init::orthogonal, .lr = 2e-2, .anneal = true, .gamma = 1,
     .normalize_advantages = true, .normalize_observations = true, .normalize_rewards = true,
     .baseline = Baseline::value, .batch_episodes = 10},

    {.env = "", .algo = Algorithm::a2c, .steps = 1'000'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 3e-3, .critic_lr = 1e-2, .anneal = true,
     .entropy_bonus = 0.01, .normalize_advantages = true, .normalize_observations = true,
     .normalize_rewards = true, .normalize_actions = true, .envs = 4, .rollout = 128,
     .lambda = 0.98},
    {.env = "CartPole-v1", .algo = Algorithm::a2c, .steps = 500'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 1e-3, .anneal = true, .entropy_bonus = 0.01,
     .normalize_advantages = true, .normalize_rewards = true, .envs = 16, .rollout = 8},
    {.env = "Acrobot-v1", .algo = Algorithm::a2c, .steps = 1'000'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 1e-3, .anneal = true, .entropy_bonus = 0.01,
     .normalize_observations = true, .normalize_rewards = true, .envs = 16, .rollout = 16,
     .lambda = 0.9},
    {.env = "Pendulum-v1", .algo = Algorithm::a2c, .steps = 1'000'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 3e-3, .critic_lr = 1e-2, .anneal = true, .gamma = 0.95,
     .normalize_advantages = true, .normalize_rewards = true, .envs = 16, .rollout = 16},
    {.env = "MountainCar-v0", .algo = Algorithm::a2c, .steps = 2'000'000, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 1e-2, .anneal = true, .entropy_bonus = 0.01,
     .normalize_observations = true, .normalize_rewards = true, .envs = 16, .rollout = 16},
    {.env = "MountainCarContinuous-v0", .algo = Algorithm::a2c, .steps = 1'000'000,
     .hidden = {32, 32}, .init = Init::orthogonal, .lr = 3e-3, .anneal = true,
     .max_gradient_norm = 0.5, .normalize_observations = true, .normalize_rewards = true,
     .envs = 32, .rollout = 32, .lambda = 1},

    {.env = "", .algo = Algorithm::ppo, .steps = 491'520, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 3e-3, .anneal = true, .max_gradient_norm = 0.5,
     .entropy_bonus = 0.003, .normalize_advantages = true, .normalize_observations = true,
     .normalize_rewards = true, .normalize_actions = true, .envs = 16, .rollout = 128,
     .epochs = 4, .minibatch = 256},
    {.env = "CartPole-v1", .algo = Algorithm::ppo, .steps = 98'304, .hidden = {64, 64},
     .init = Init::orthogonal, .lr = 2e-3, .anneal = true, .max_gradient_norm = 0.5,
     .normalize_advantages = true, .envs = 8, .rollout = 128, .lambda = 0.8, .epochs = 8,
     .minibatch = 256},
    {.env = "Acrobot-v1", .algo = Algorithm::ppo, .steps = 983'040, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 4e-3, .anneal = true, .max_gradient_norm = 0.5,
     .entropy_bonus = 0.01, .normalize_advantages = true, .normalize_observations = true,
     .normalize_rewards = true, .envs = 16, .rollout = 128, .lambda = 0.8, .epochs = 8,
     .minibatch = 256},
    {.env = "Pendulum-v1", .algo = Algorithm::ppo, .steps = 983'040, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 3e-3, .anneal = true, .max_gradient_norm = 0.5,
     .gamma = 0.98, .normalize_advantages = true, .normalize_rewards = true, .envs = 16,
     .rollout = 256, .lambda = 0.9, .epochs = 8, .minibatch = 256},
    {.env = "MountainCar-v0", .algo = Algorithm::ppo, .steps = 983'040, .hidden = {32, 32},
     .init = Init::orthogonal, .lr = 3e-3, .anneal = true, .max_gradient_norm = 0.5,
     .gamma = 0.995, .entropy_bonus = 0.003, .normalize_advantages = true,
     .normalize_observations = true, .normalize_rewards = true, .envs = 32, .rollout = 128,
     .epochs = 8, .minibatch = 256},
    {.env = "MountainCarContinuous-v0", .algo = Algorithm::ppo, .steps = 491'520,
     .hidden = {32, 32}, .init = Init::orthogonal, .lr = 3e-3, .anneal = true,
     .max_gradient_norm = 0.5, .gamma = 0.9999, .entropy_bonus = 0.01,
     .normalize_advantages = true, .normalize_observations = true, .normalize_rewards = true,
     .envs = 16, .rollout = 128, .epochs = 4, .minibatch = 256},
  };
  // clang-format on
  return rows;
}

}  // namespace

Settings default_settings(const std::string& env, Algorithm algo) {
  const std::string row_name = env == "CartPole-v0" ? "CartPole-v1" : env;
  Settings result;
  for (const Settings& row : tuned()) {
    if (row.algo == algo && (row.env.empty() || row.env == row_name)) result = row;
  }
  result.env = env;
  return result;
}

const std::vector<Preset>& presets() {
  // clang-format off
  static const std::vector<Preset> list{
    {"tutorial", "the classic first job: plain REINFORCE on CartPole for 200 episodes",
     {.steps = 0, .episodes = 200, .hidden = {32}, .lr = 1e-2, .gamma = 0.99,
      .batch_episodes = 1}},
    {"frugal", "REINFORCE with a value baseline solves CartPole in 200 episodes",
     {.steps = 0, .episodes = 200, .init = Init::orthogonal, .lr = 5e-3, .critic_lr = 3e-2,
      .anneal = true, .gamma = 1, .baseline = Baseline::value, .batch_episodes = 1}},
  };
  // clang-format on
  return list;
}

const Preset& preset(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& each : presets()) names.push_back(each.name);
  return presets()[index_of_name(name, names)];
}

}  // namespace tapewalk
