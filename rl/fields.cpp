#include "rl/fields.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace tapewalk {
namespace {

using Kind = RunField::Kind;

constexpr int max_layers = 16;
constexpr int max_width = 2048;
constexpr int max_batch_rows = 1 << 22;
constexpr std::int64_t max_batch_numbers = 1 << 28;

RunField described(RunField field, const char* name, const char* help,
                   std::vector<Algorithm> users = {}) {
  field.name = name;
  field.help = help;
  field.algorithms = std::move(users);
  return field;
}

// `parse` turns text into the member's type, and `print` turns that back.
template <class Value, class Parse, class Print>
RunField accessor(Value Settings::*member, Kind kind, std::string values, Parse parse,
                  Print print) {
  return {"",
          "",
          {},
          kind,
          std::move(values),
          [=](const Settings& settings) { return print(settings.*member); },
          [=](Settings& settings, const std::string& text) {
            settings.*member = static_cast<Value>(parse(text));
          }};
}

template <class Value>
RunField whole(Value Settings::*member, std::int64_t low, std::int64_t high) {
  return accessor(
      member, Kind::number, fmt::format("{} to {:.7g}", low, static_cast<double>(high)),
      [=](const std::string& text) { return parse_whole_number(text, low, high); },
      [](Value value) { return std::to_string(value); });
}

// Setting one of a pair of rivals takes the other out of use.
template <class Value>
RunField in_place_of(Value Settings::*rival, RunField field) {
  field.set = [rival, set = field.set](Settings& settings, const std::string& text) {
    set(settings, text);
    settings.*rival = 0;
  };
  return field;
}

enum class Zero { allowed, refused };

RunField real(double Settings::*member, double low, double high, Zero zero = Zero::allowed) {
  return accessor(
      member, Kind::number,
      fmt::format(fmt::runtime(zero == Zero::refused ? "above {}, up to {}" : "{} to {}"), low,
                  high),
      [=](const std::string& text) {
        const std::optional<double> value = to_number(text);
        if (zero == Zero::refused && value && *value <= 0) fail("it must be above 0");
        return parse_number(text, low, high);
      },
      [](double value) { return fmt::format("{}", value); });
}

std::string with_dashes(std::string text) {
  std::ranges::replace(text, '_', '-');
  return text;
}

template <class Value>
RunField choice(Value Settings::*member, const std::vector<std::string>& names,
                Kind kind = Kind::text) {
  return accessor(
      member, kind, join(names, "|"),
      [=](const std::string& text) { return index_of_name(with_dashes(text), names); },
      [=](Value value) { return names.at(static_cast<int>(value)); });
}

RunField truth(bool Settings::*member) { return choice(member, {"false", "true"}, Kind::truth); }

std::vector<int> parse_widths(const std::string& text) {
  std::vector<int> widths;
  if (folded(text) == "none") return widths;
  for (const std::string& width : split(text, ',')) {
    widths.push_back(parse_whole_number(width, 1, max_width));
  }
  require(widths.size() <= max_layers, "{} layers are past the limit of {}", widths.size(),
          max_layers);
  return widths;
}

std::string print_widths(const std::vector<int>& widths) {
  std::string text;
  for (const int width : widths) text += fmt::format(",{}", width);
  return widths.empty() ? "none" : text.substr(1);
}

std::vector<RunField> make_fields() {
  using S = Settings;
  const std::vector reinforce{Algorithm::reinforce};
  const std::vector actor_critic{Algorithm::a2c, Algorithm::ppo};
  const std::vector ppo{Algorithm::ppo};
  const auto same = [](const std::string& text) { return text; };
  return {
      described(accessor(&S::env, Kind::text, "ID", same, same), "env",
                "The environment; `tapewalk envs` lists them"),
      described(choice(&S::algo, {"reinforce", "a2c", "ppo"}), "algo", "The algorithm"),
      described(whole(&S::seed, 0, 1e15), "seed", "One seed gives one result, byte for byte"),
      described(whole(&S::threads, 0, 4096), "threads",
                "The most threads to use, 0 for one a core; it never changes the result"),
      described(in_place_of(&S::episodes, whole(&S::steps, 1, 1e12)), "steps",
                "Train for at least this many steps"),
      described(in_place_of(&S::steps, whole(&S::episodes, 1, 1e12)), "episodes",
                "Train for this many episodes instead"),
      described(choice(&S::network, {"mlp", "own"}), "network",
                "The next three settings describe the networks, or the program brings its own"),
      described(accessor(&S::hidden, Kind::list, "N,N,... or none", parse_widths, print_widths),
                "hidden", "Widths of the hidden layers: up to 16, each up to 2048"),
      described(choice(&S::activation, {"tanh", "relu"}), "activation", "After each hidden layer"),
      described(choice(&S::init, {"uniform", "orthogonal"}), "init",
                "First weights: PyTorch's, or orthogonal with a nearly uniform policy"),
      described(real(&S::log_std, -10, 10), "log_std",
                "The first log standard deviation of continuous actions"),
      described(real(&S::lr, 0, 1e38, Zero::refused), "lr", "Adam's learning rate"),
      described(real(&S::critic_lr, 0, 1e38), "critic_lr",
                "The critic's rate; 0 for the same as lr"),
      described(truth(&S::anneal), "anneal", "Lower the rates in a straight line to 0"),
      described(real(&S::max_gradient_norm, 0, 1e38), "max_gradient_norm",
                "Clip each network's gradient to this norm; 0 for never"),
      described(real(&S::gamma, 0, 1, Zero::refused), "gamma", "The discount"),
      described(real(&S::entropy_bonus, 0, 1000), "entropy_bonus", "The reward for staying random"),
      described(truth(&S::normalize_advantages), "normalize_advantages",
                "Give each batch's advantages mean 0 and deviation 1"),
      described(truth(&S::normalize_observations), "normalize_observations",
                "Standardize observations by their running mean and deviation"),
      described(truth(&S::normalize_rewards), "normalize_rewards",
                "Divide rewards by the running deviation of the discounted return"),
      described(truth(&S::normalize_actions), "normalize_actions",
                "Stretch the network's -1 to 1 over the range of continuous actions"),
      described(choice(&S::returns, {"total", "to-go"}), "returns",
                "Weigh a step by its episode's return, or by the rewards from it on", reinforce),
      described(truth(&S::discount_steps), "discount_steps",
                "Also weigh step t by gamma^t, as the textbook does", reinforce),
      described(choice(&S::baseline, {"none", "mean", "leave-one-out", "value"}), "baseline",
                "Subtract the mean of earlier batches, of the other episodes, or a learned V(s)",
                reinforce),
      described(in_place_of(&S::batch_steps, whole(&S::batch_episodes, 1, 1e6)), "batch_episodes",
                "Episodes in a batch", reinforce),
      described(in_place_of(&S::batch_episodes, whole(&S::batch_steps, 1, 4e6)), "batch_steps",
                "Or whole episodes up to at least this many steps", reinforce),
      described(whole(&S::critic_steps, 1, 1000), "critic_steps",
                "Gradient steps of the value baseline on each batch", reinforce),
      described(whole(&S::envs, 1, 65536), "envs", "Copies of the environment", actor_critic),
      described(whole(&S::rollout, 1, 1e6), "rollout", "Steps of each copy in a batch",
                actor_critic),
      described(real(&S::lambda, 0, 1), "lambda", "GAE's lambda; 1 gives n-step returns",
                actor_critic),
      described(whole(&S::epochs, 1, 1000), "epochs", "Passes over each batch", ppo),
      described(whole(&S::minibatch, 1, max_batch_rows), "minibatch", "Steps in a minibatch", ppo),
      described(real(&S::clip, 0, 10, Zero::refused), "clip",
                "How far from 1 the probability ratio is rewarded", ppo),
      described(whole(&S::eval_episodes, 0, 1e6), "eval_episodes",
                "Episodes with the most likely action after training"),
  };
}

void validate_batch(const Settings& settings, const EnvironmentSpec& environment) {
  const bool whole_episodes = settings.algo == Algorithm::reinforce;
  const std::int64_t rows =
      whole_episodes ? settings.batch_steps + std::int64_t{std::max(settings.batch_episodes, 1)} *
                                                  environment.time_limit
                     : std::int64_t{settings.envs} * settings.rollout;
  const std::int64_t limit = std::min<std::int64_t>(
      max_batch_rows,
      max_batch_numbers / (2 * (environment.observation_size + environment.actions.size)));
  require(rows <= limit, "{} could make a batch of {} steps on {}; the limit is {}",
          !whole_episodes            ? "--envs times --rollout"
          : settings.batch_steps > 0 ? "--batch-steps"
                                     : "--batch-episodes",
          rows, environment.name, limit);
  require(settings.algo != Algorithm::ppo || settings.minibatch <= rows,
          "--minibatch {} is larger than a batch: --envs times --rollout is {}", settings.minibatch,
          rows);
  require(!whole_episodes || settings.baseline != Baseline::leave_one_out ||
              settings.batch_episodes != 1,
          "--baseline leave-one-out needs other episodes: set --batch-episodes to 2 or more");
}

}  // namespace

std::string RunField::flag() const { return "--" + with_dashes(name); }

bool RunField::is_used_by(Algorithm algorithm) const {
  return algorithms.empty() || std::ranges::count(algorithms, algorithm) > 0;
}

const RunField* RunField::rival() const {
  if (name == "steps") return &field("episodes");
  if (name == "episodes") return &field("steps");
  if (name == "batch_steps") return &field("batch_episodes");
  if (name == "batch_episodes") return &field("batch_steps");
  return nullptr;
}

bool RunField::is_in_use(const Settings& settings) const {
  return is_used_by(settings.algo) && (rival() == nullptr || get(settings) != "0");
}

const std::vector<RunField>& fields() {
  static const std::vector<RunField> list = make_fields();
  return list;
}

const RunField& field(std::string_view name) {
  std::string key = folded(name.starts_with("--") ? name.substr(2) : name);
  std::ranges::replace(key, '-', '_');
  std::vector<std::string> names;
  for (const RunField& candidate : fields()) {
    if (candidate.name == key) return candidate;
    names.push_back(candidate.name);
  }
  fail("there is no setting \"{}\". There are: {}", name, join(names));
}

void validate(const Settings& settings, const EnvironmentSpec& environment) {
  Settings scratch;
  for (const RunField& each : fields()) {
    if (each.is_in_use(settings)) {
      with_context(each.flag(), [&] { each.set(scratch, each.get(settings)); });
    }
    if (each.rival() != nullptr && each.is_used_by(settings.algo)) {
      require(each.is_in_use(settings) != each.rival()->is_in_use(settings),
              "exactly one of {} and {} must be set, with 0 in the other", each.flag(),
              each.rival()->flag());
    }
  }
  validate_batch(settings, environment);
}

}  // namespace tapewalk
