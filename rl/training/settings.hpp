#pragma once

#include <optional>

#include "base/fields.hpp"
#include "envs/catalog.hpp"
#include "nn/sequential.hpp"
#include "rl/normalizers.hpp"
#include "rl/training/parts.hpp"

namespace tapewalk {

inline constexpr double automatic = -1;

enum class Network { mlp, own, cnn, lstm };
enum class Init { uniform, orthogonal };

// What falls in a straight line to 0: the learning rates, or with them the entropy bonus and the
// pace at which the observations' statistics move.
enum class Anneal { no, rates, all };

// All that decides a run. The members are what every algorithm has; settings.cpp says what each
// means and may be. An algorithm's own settings go by name: settings.set("clip", 0.1).
struct Settings {
  std::string env = "CartPole-v1";
  Algorithm algo = Algorithm::reinforce;
  std::int64_t seed = 0;
  int threads = 0;

  // The budget: one of these three, with 0 in the others.
  std::int64_t steps = 300'000;
  std::int64_t episodes = 0;
  std::int64_t updates = 0;

  Network network = Network::mlp;
  std::vector<int> hidden{32};
  Activation activation = Activation::tanh;
  Init init = Init::uniform;
  std::string distribution = "standard";
  double log_std = 0;

  std::string optimizer = "adam";
  double lr = 1e-2;
  double critic_lr = 0;
  Anneal anneal = Anneal::no;
  double max_gradient_norm = 0;
  double gamma = 0.99;
  double entropy_bonus = 0;  // Or `automatic`.
  Normalize normalize_advantages = Normalize::no;
  bool normalize_observations = false;
  bool normalize_rewards = false;
  bool normalize_actions = false;

  int eval_episodes = 100;
  int frames = 1;

  // Steps between evaluations in a run folder. 0 for none; by default, as many as cost little.
  std::optional<std::int64_t> eval_every{};

  std::string from{};  // A run folder or a policy's file, to start from.

  Choices own{};          // What has been set of the algorithm's and the other parts' settings.
  Choices env_options{};  // The environment's.
  Parts parts{};          // Yours, for the settings to choose from.

  // Any setting, by the name that its flag has, and an environment's option as "env.NAME".
  template <class Value>
  Settings& set(const std::string& name, const Value& value) {
    return set({{name, fmt::format("{}", value)}});
  }
  Settings& set(const Choices& choices);
  std::string get(const std::string& name) const;

  // A copy with several changed: with("epochs=1 hidden=64,64").
  Settings with(std::string_view changes) const;

  // Whether some hidden layer is no LSTM, and so has an activation.
  bool has_dense_layer() const { return hidden.size() > (network == Network::lstm ? 1 : 0); }

  // Declares the members from `seed` on.
  void visit(Fields& fields);
  bool operator==(const Settings& other) const;
};

// The environment that they name, with their options and frames.
const Environment& environment_of(const Settings& settings,
                                  const Catalog& catalog = built_in_environments());

// Every setting that has a say in the result, as text. That leaves out `threads`.
Choices choices_of(const Settings& settings);

}  // namespace tapewalk
