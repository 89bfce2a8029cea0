#include "rl/training/settings.hpp"

#include "base/text.hpp"
#include "rl/training/plan.hpp"

namespace tapewalk {
namespace {

constexpr std::size_t max_layers = 16;
constexpr int max_width = 2048;

std::string widths_as_text(const std::vector<int>& widths) {
  std::string text;
  for (const int width : widths) text += fmt::format(",{}", width);
  return widths.empty() ? "none" : text.substr(1);
}

void visit_hidden(Fields& fields, std::vector<int>& widths) {
  const auto parse = [&](const std::string& text) {
    widths.clear();
    for (const std::string& width : split(text, ',')) {
      if (folded(text) != "none") widths.push_back(parse_whole_number(width, 1, max_width));
    }
    require(widths.size() <= max_layers, "{} layers are past the limit of {}", widths.size(),
            max_layers);
    return widths_as_text(widths);
  };
  fields.add({"hidden", "Widths of the hidden layers: up to 16, each up to 2048", Field::Kind::list,
              "N,N,... or none", widths_as_text(widths)},
             parse);
}

void visit_entropy_bonus(Fields& fields, double& bonus) {
  const auto as_text = [&] { return bonus == automatic ? "auto" : fmt::format("{}", bonus); };
  const auto parse = [&](const std::string& text) {
    bonus = folded(text) == "auto" ? automatic : parse_number(text, 0, 1000);
    return as_text();
  };
  fields.add({"entropy_bonus", "The reward for staying random; auto suits the kind of action",
              Field::Kind::number, "0 to 1000, or auto", as_text()},
             parse);
}

Field& visit_eval_every(Fields& fields, std::optional<std::int64_t>& steps) {
  const auto spelled = [&] { return steps ? std::to_string(*steps) : "auto"; };
  Field& field = fields.add(
      {"eval_every",
       "Steps between the evaluations that choose best.safetensors. 0 for none; auto spaces them "
       "so that they cost little",
       Field::Kind::number, "auto, or a whole number", spelled()},
      [&](const std::string& text) {
        steps.reset();
        if (folded(text) != "auto") steps = parse_whole_number(text, 0, 1e12);
        return spelled();
      });
  field.is_stored = steps.has_value();
  return field;
}

}  // namespace

void Settings::visit(Fields& fields) {
  fields.number("seed", seed, {0, 1e15}, "One seed gives one result, byte for byte");
  fields
      .number("threads", threads, {0, 4096},
              "The most threads to use, 0 for one a core; it never changes the result")
      .is_stored = false;
  fields.one_of({{"steps", steps, 1e12, "Train for at least this many steps"},
                 {"episodes", episodes, 1e12, "Train for this many episodes instead"},
                 {"updates", updates, 1e12, "Train on this many batches instead"}});
  fields.number("frames", frames, {1, 1000}, "The policy sees so many observations");
  fields.choice("network", network, {"mlp", "own", "cnn", "lstm"},
                "The hidden layers alone, the program's own networks, convolutions before the "
                "hidden layers, or an LSTM as the first of those");
  visit_hidden(fields, hidden);
  fields.choice("activation", activation, {"tanh", "relu"}, "After each hidden layer");
  fields.choice("init", init, {"uniform", "orthogonal"},
                "First weights: PyTorch's, or orthogonal with a nearly uniform policy");
  fields.number("log_std", log_std, {-10, 10},
                "The first log standard deviation of continuous actions");
  fields.number("lr", lr, Range::above(0, 1e38), "The learning rate");
  fields.number("critic_lr", critic_lr, {0, 1e38}, "The critic's rate; 0 for the same as lr");
  fields
      .choice("anneal", anneal, {"false", "true", "all"},
              "Lower the rates in a straight line to 0; with all, also the entropy bonus, and "
              "the pace at which observations' statistics move")
      .kind = Field::Kind::truth;
  fields.number("max_gradient_norm", max_gradient_norm, {0, 1e38},
                "Clip each network's gradient to this norm; 0 for never");
  fields.number("gamma", gamma, Range::above(0, 1), "The discount");
  visit_entropy_bonus(fields, entropy_bonus);
  fields
      .choice("normalize_advantages", normalize_advantages, {"false", "true", "running"},
              "Centre advantages, and divide by the batch's (true) or a running standard deviation")
      .kind = Field::Kind::truth;
  fields.truth("normalize_observations", normalize_observations,
               "Standardize observations by their running mean and standard deviation");
  fields.truth("normalize_rewards", normalize_rewards,
               "Divide rewards by the running standard deviation of the discounted return");
  fields.truth("normalize_actions", normalize_actions,
               "Map the network's -1 to 1 onto the range of each continuous action");
  fields.number("eval_episodes", eval_episodes, {0, 1e6},
                "Episodes to evaluate on after training, with the most likely and sampled actions");
  visit_eval_every(fields, eval_every).needs(eval_episodes > 0, "--eval-episodes above 0");
  Field& start = fields.add({"from", "Start from the policy of this run folder or safetensors file",
                             Field::Kind::text, "PATH", from},
                            [&](const std::string& text) { return from = text; });
  start.is_stored = !from.empty();
}

Settings& Settings::set(const Choices& choices) {
  const Plan plan(*this, {{choices}});
  for (const auto& [typed, value] : choices) {
    const std::string name = setting_name(typed);
    if (plan.contains(name)) continue;
    fail("{} has no effect on this run: {}", Field::flag_of(name),
         what_it_needs(name, Field::flag_of(name), known_settings(parts), "train"));
  }
  return *this = plan.settings;
}

std::string Settings::get(const std::string& name) const {
  return Plan(*this)[setting_name(name)].value;
}

Settings Settings::with(std::string_view changes) const {
  Choices choices;
  for (const std::string& change : split(changes, ' ')) {
    if (change.empty()) continue;
    const std::size_t equals = change.find('=');
    require(equals != std::string::npos, "\"{}\" must look like lr=0.01", change);
    choices[change.substr(0, equals)] = change.substr(equals + 1);
  }
  return Settings(*this).set(choices);
}

bool Settings::operator==(const Settings& other) const {
  return threads == other.threads && choices_of(*this) == choices_of(other);
}

const Environment& environment_of(const Settings& settings, const Catalog& catalog) {
  return find_environment(settings.env, catalog, settings.env_options).with_frames(settings.frames);
}

Choices choices_of(const Settings& settings) { return Plan(settings).choices(); }

}  // namespace tapewalk
