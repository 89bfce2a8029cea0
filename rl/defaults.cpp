// Tuned on seeds below 1000; docs/results.md scores them on others.

#include "rl/defaults.hpp"

#include "base/text.hpp"

namespace tapewalk {
namespace {

// A row without an environment serves any that has no row of its own.
const std::vector<Settings>& tuned() {
  // clang-format off
  static const std::vector<Settings> rows{
    {.env = "", .algo = Algorithm::reinforce, .anneal = true, .normalize_advantages = true, .batch_episodes = 8},
    {.env = "", .algo = Algorithm::a2c},
    {.env = "", .algo = Algorithm::ppo, .init = Init::orthogonal, .anneal = true, .max_gradient_norm = 0.5, .normalize_advantages = true},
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
     {.steps = 0, .episodes = 200, .hidden = {32}, .lr = 1e-2, .gamma = 0.99, .batch_episodes = 1}},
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
