#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "nn/sequential.hpp"

namespace tapewalk {

enum class Algorithm { reinforce, a2c, ppo };
enum class Returns { total, to_go };
enum class Baseline { none, mean, leave_one_out, value };
enum class Network { mlp, own };
enum class Init { uniform, orthogonal };

// All that decides a run. fields.cpp says what each one means and may be, and defaults.cpp has
// tuned values for each environment and algorithm.
struct Settings {
  std::string env = "CartPole-v1";
  Algorithm algo = Algorithm::reinforce;
  std::int64_t seed = 0;
  int threads = 0;

  // The budget: one of these two, with 0 in the other.
  std::int64_t steps = 300'000;
  std::int64_t episodes = 0;

  Network network = Network::mlp;
  std::vector<int> hidden{32};
  Activation activation = Activation::tanh;
  Init init = Init::uniform;
  double log_std = 0;

  double lr = 1e-2;
  double critic_lr = 0;
  bool anneal = false;
  double max_gradient_norm = 0;
  double gamma = 0.99;
  double entropy_bonus = 0;
  bool normalize_advantages = false;
  bool normalize_observations = false;
  bool normalize_rewards = false;
  bool normalize_actions = false;

  // REINFORCE. The batch is one of batch_episodes and batch_steps, with 0 in the other.
  Returns returns = Returns::to_go;
  bool discount_steps = false;
  Baseline baseline = Baseline::none;
  int batch_episodes = 1;
  int batch_steps = 0;
  int critic_steps = 1;

  // A2C and PPO
  int envs = 8;
  int rollout = 32;
  double lambda = 0.95;

  // PPO
  int epochs = 4;
  int minibatch = 128;
  double clip = 0.2;

  int eval_episodes = 100;

  bool operator==(const Settings&) const = default;
  bool has_critic() const { return algo != Algorithm::reinforce || baseline == Baseline::value; }
  double critic_rate() const { return critic_lr > 0 ? critic_lr : lr; }
};

}  // namespace tapewalk
