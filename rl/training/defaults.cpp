// Tuned on seeds below 1000; docs/results.md scores them on others.

#include "rl/training/defaults.hpp"

#include "base/text.hpp"
#include "rl/training/plan.hpp"

namespace tapewalk {
namespace {

// An algorithm's own defaults come on top of these. Nothing here clips or scales a batch by its
// own spread, and the entropy bonus fades, since each would change which policy is best.
Settings general(Settings settings) {
  settings.steps = 1'000'000;
  settings.hidden = {32, 32};
  settings.init = Init::orthogonal;
  settings.lr = 3e-3;
  settings.anneal = Anneal::all;
  settings.normalize_advantages = Normalize::running;
  settings.normalize_observations = settings.normalize_rewards = settings.normalize_actions = true;
  return settings;
}

// Each row comes on top of a plain Settings, and not of the general defaults.
struct Tuned {
  const char *env, *algo, *changes;
};

// clang-format off
constexpr Tuned tuned[] = {
    {"CartPole-v1", "reinforce",
     "steps=1e6 lr=1e-2 anneal=true normalize_advantages=true batch_episodes=4"},
    {"Acrobot-v1", "reinforce",
     "steps=1e6 init=orthogonal lr=2e-2 anneal=true gamma=0.98 normalize_advantages=true "
     "normalize_observations=true normalize_rewards=true baseline=value batch_episodes=4"},
    {"Pendulum-v1", "reinforce",
     "steps=1.5e6 hidden=32,32 init=orthogonal lr=2e-3 critic_lr=1e-2 anneal=true gamma=0.95 "
     "normalize_advantages=true normalize_rewards=true baseline=value batch_episodes=2"},
    {"MountainCar-v0", "reinforce",
     "steps=1e6 init=orthogonal lr=1e-2 anneal=true normalize_advantages=true "
     "normalize_observations=true normalize_rewards=true baseline=value batch_episodes=4"},
    {"MountainCarContinuous-v0", "reinforce",
     "steps=1e6 init=orthogonal lr=2e-2 anneal=true gamma=1 normalize_advantages=true "
     "normalize_observations=true normalize_rewards=true baseline=value batch_episodes=10"},

    {"CartPole-v1", "a2c",
     "steps=5e5 hidden=32,32 init=orthogonal lr=1e-3 anneal=true entropy_bonus=0.01 "
     "critic_lr=3e-3 normalize_advantages=true normalize_rewards=true envs=8 rollout=32 "
     "lambda=0.98"},
    {"Acrobot-v1", "a2c",
     "steps=1e6 hidden=32,32 init=orthogonal lr=1e-3 anneal=true entropy_bonus=0.01 "
     "normalize_observations=true normalize_rewards=true envs=16 rollout=16 lambda=0.9"},
    {"Pendulum-v1", "a2c",
     "steps=1e6 hidden=32,32 init=orthogonal lr=3e-3 critic_lr=1e-2 anneal=true gamma=0.95 "
     "normalize_advantages=true normalize_rewards=true envs=16 rollout=16"},
    {"MountainCar-v0", "a2c",
     "steps=2e6 hidden=32,32 init=orthogonal lr=1e-2 anneal=true entropy_bonus=0.01 "
     "normalize_observations=true normalize_rewards=true envs=16 rollout=16"},
    {"MountainCarContinuous-v0", "a2c",
     "steps=1e6 hidden=32,32 init=orthogonal lr=3e-3 anneal=true max_gradient_norm=0.5 "
     "normalize_observations=true normalize_rewards=true envs=32 rollout=32 lambda=1"},

    {"CartPole-v1", "ppo",
     "steps=98304 hidden=64,64 init=orthogonal lr=2e-3 anneal=true max_gradient_norm=0.5 "
     "normalize_advantages=true envs=8 rollout=128 lambda=0.8 epochs=8 minibatch=256"},
    {"Acrobot-v1", "ppo",
     "steps=983040 hidden=32,32 init=orthogonal lr=4e-3 anneal=true max_gradient_norm=0.5 "
     "entropy_bonus=0.01 normalize_advantages=true normalize_observations=true "
     "normalize_rewards=true envs=16 rollout=128 lambda=0.8 epochs=8 minibatch=256"},
    {"Pendulum-v1", "ppo",
     "steps=983040 hidden=32,32 init=orthogonal lr=3e-3 anneal=true max_gradient_norm=0.5 "
     "gamma=0.98 normalize_advantages=true normalize_rewards=true envs=16 rollout=256 lambda=0.9 "
     "epochs=8 minibatch=256"},
    {"MountainCar-v0", "ppo",
     "steps=983040 hidden=32,32 init=orthogonal lr=3e-3 anneal=true max_gradient_norm=0.5 "
     "gamma=0.995 entropy_bonus=0.003 normalize_advantages=true normalize_observations=true "
     "normalize_rewards=true envs=32 rollout=128 epochs=8 minibatch=256"},
    {"MountainCarContinuous-v0", "ppo",
     "steps=491520 hidden=32,32 init=orthogonal lr=3e-3 anneal=true max_gradient_norm=0.5 "
     "gamma=0.9999 entropy_bonus=0.01 normalize_advantages=true normalize_observations=true "
     "normalize_rewards=true envs=16 rollout=128 epochs=4 minibatch=256"},

    {"LunarLander-v3", "ppo",
     "steps=1e6 hidden=64,64 activation=relu init=orthogonal lr=2e-3 anneal=all "
     "max_gradient_norm=0.5 gamma=0.997 entropy_bonus=0.01 normalize_advantages=true "
     "normalize_observations=true normalize_rewards=true envs=16 rollout=256 lambda=0.97 epochs=6 "
     "minibatch=256"},
    {"LunarLanderContinuous-v3", "ppo",
     "steps=2e6 hidden=64,64 init=orthogonal log_std=-0.7 lr=2e-3 anneal=all "
     "max_gradient_norm=0.5 gamma=0.995 entropy_bonus=0.01 normalize_advantages=true "
     "normalize_observations=true normalize_rewards=true envs=16 rollout=256 lambda=0.97 epochs=6 "
     "minibatch=256"},
    {"MuJoCo", "ppo",
     "steps=1e6 hidden=64,64 init=orthogonal log_std=-1 lr=5e-4 critic_lr=1e-3 anneal=true "
     "max_gradient_norm=0.5 normalize_advantages=true normalize_observations=true "
     "normalize_rewards=true normalize_actions=true envs=8 rollout=256 lambda=0.95 epochs=10 "
     "minibatch=128 eval_episodes=10"},

    {"CartPole-v1", "grpo", "steps=1e6 init=orthogonal lr=1e-2 anneal=true gamma=1 groups=2"},
};

// Each row comes on top of its algorithm's general defaults.
constexpr Tuned adjusted[] = {
    {"CartPole-v1", "dqn", "steps=2e5 normalize_observations=false"},
    {"Acrobot-v1", "dqn", "steps=6e5 target_every=500 epsilon=0.02"},
    {"MountainCar-v0", "dqn",
     "steps=1.5e6 activation=tanh gamma=0.995 normalize_rewards=false learning_starts=20000 "
     "hold=20 epsilon=0.1 epsilon_steps=50000"},
    {"LunarLander-v3", "dqn",
     "steps=6e5 hidden=128,128 normalize_observations=false target_every=1000"},

    {"Pendulum-v1", "td3", "steps=1e5 tau=0.01 target_noise=0.1 rollout=1 learning_starts=1000"},
    {"MountainCarContinuous-v0", "td3",
     "steps=1.5e5 gamma=0.997 normalize_rewards=false hold=30 noise=0.2 tau=0.01"},
    {"LunarLanderContinuous-v3", "td3", "steps=4e5 hidden=128,128 gamma=0.995 tau=0.01"},

    {"Pendulum-v1", "sac", "steps=5e4 rollout=1 learning_starts=1000"},
    {"MountainCarContinuous-v0", "sac",
     "steps=1.5e5 gamma=0.997 normalize_rewards=false hold=30 tau=0.01"},
    {"LunarLanderContinuous-v3", "sac", "steps=7e5 hidden=128,128 gamma=0.995 tau=0.01"},
    {"MuJoCo", "sac", "steps=1e6 hidden=128,128 minibatch=256 eval_episodes=10"},

    {"lstm", "reinforce", "hidden=32,32 lr=5e-3"},
    {"lstm", "a2c", "hidden=32,32 critic_lr=0 envs=16 rollout=32"},
    {"lstm", "ppo", "hidden=32,32 envs=16 rollout=128"},

    {"cnn", "a2c", "steps=4e6 lr=4e-3 critic_lr=0 envs=32 rollout=16 lambda=0.9"},
    {"cnn", "ppo", "steps=2e6 lr=4e-3 rollout=128 lambda=0.9 epochs=3"},
    {"cnn", "dqn", "steps=1e6 lr=5e-4 envs=4 rollout=2 minibatch=32 learning_starts=5000"},
};
// clang-format on

// The name under which an environment has its rows. Gymnasium's twins of ours share them.
std::string family_of(const std::string& env) {
  std::string name = folded(env);
  if (name.starts_with("gym:")) {
    name.erase(0, 4);
    for (const char* task :
         {"ant", "halfcheetah", "hopper", "humanoid", "humanoidstandup", "inverteddoublependulum",
          "invertedpendulum", "pusher", "reacher", "swimmer", "walker2d"}) {
      if (split(name, '-')[0] == task) return "mujoco";
    }
  }
  return name == "cartpole-v0" ? "cartpole-v1" : name;
}

const char* row_for(std::span<const Tuned> rows, const std::string& name, const Algorithm& algo) {
  for (const Tuned& row : rows) {
    if (folded(row.env) == name && std::string_view(row.algo) == algo.name) return row.changes;
  }
  return "";
}

// Pixels are from 0 to 1 already. A larger image gets a wider layer, and a buffer of at most 1 GB.
Settings for_images(Settings settings, const EnvironmentSpec& spec, const Shape& image) {
  const bool is_large = std::min(image[1], image[2]) >= 36;
  settings.hidden = {is_large ? 512 : 128};
  settings.activation = Activation::relu;
  settings.normalize_observations = !spec.is_byte_image;
  settings.lr = 2e-3;
  settings = settings.with(row_for(adjusted, "cnn", settings.algo));
  if (is_large) settings.lr = std::min(settings.lr, 5e-4);
  if (!Plan(settings).contains("buffer")) return settings;
  const int bytes =
      spec.is_byte_image ? spec.observation_size / spec.frames : 8 * spec.observation_size;
  return settings.set("buffer", std::min(100'000, 1'000'000'000 / bytes));
}

}  // namespace

Settings default_settings(const std::string& env, Algorithm algo, const Parts& yours) {
  for (const auto& each : built_in_environments()) {
    if (folded(each->spec().name) == folded(env)) {
      return default_settings(each->spec(), algo, yours);
    }
  }
  return default_settings(EnvironmentSpec{.name = env, .actions = {}}, algo, yours);
}

Settings default_settings(const EnvironmentSpec& environment, Algorithm algo, const Parts& yours,
                          std::optional<Network> network) {
  const Settings plain{.env = environment.name, .algo = algo, .parts = yours};
  Settings usual = general(plain).with(algo.defaults);
  const std::optional<Shape> image = image_shape(environment);
  const bool can_see = image && Plan(usual).allows_convolutions;
  usual.network = network.value_or(can_see ? Network::cnn : Network::mlp);
  const bool remembers = usual.network == Network::lstm;
  if (remembers) usual = usual.with(row_for(adjusted, "lstm", algo));
  if (can_see && (remembers || usual.network == Network::cnn)) {
    return for_images(usual, environment, *image);
  }
  if (remembers) return usual;

  const std::string name = family_of(environment.name);
  const std::string_view own = row_for(tuned, name, algo);
  Settings settings = own.empty() ? usual.with(row_for(adjusted, name, algo)) : plain.with(own);
  settings.network = usual.network;
  return settings;
}

const std::vector<Preset>& presets() {
  static const std::vector<Preset> list{
      {"tutorial", "the classic first job: plain REINFORCE on CartPole for 200 episodes",
       Settings().with("episodes=200 hidden=32 lr=1e-2 gamma=0.99 batch_episodes=1")},
      {"frugal", "REINFORCE with a value baseline solves CartPole in 200 episodes",
       Settings().with("episodes=200 init=orthogonal lr=5e-3 critic_lr=3e-2 anneal=true gamma=1 "
                       "baseline=value batch_episodes=1")},
  };
  return list;
}

const Preset& preset(std::string_view name) {
  std::vector<std::string> names;
  for (const Preset& each : presets()) names.push_back(each.name);
  return presets()[index_of_name(name, names)];
}

}  // namespace tapewalk
