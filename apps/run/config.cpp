#include "apps/run/config.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "base/text.hpp"
#include "rl/defaults.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

constexpr int config_version = 1;

// Choices from one source, with the name that an error should give for each.
struct Layer {
  Choices choices;
  std::string file{};

  std::string name_of(const RunField& each) const {
    return file.empty() ? each.flag() : fmt::format("{}: \"{}\"", file, each.name);
  }
  void apply(const RunField& each, Settings& settings) const {
    const auto found = choices.find(each.name);
    if (found == choices.end()) return;
    if (each.rival() != nullptr && choices.contains(each.rival()->name)) {
      fail("{} conflicts with {}: give one of the two", name_of(each), name_of(*each.rival()));
    }
    with_context(name_of(each), [&] { each.set(settings, found->second); });
  }
};

// A JSON value as it would be typed after a flag.
std::string text_of(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const auto& item : value) items.push_back(text_of(item));
  return items.empty() ? "none" : join(items, ",");
}

Choices parse_config(const std::string& text) {
  using Json = nlohmann::json;
  std::set<std::string> seen;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    require(depth <= 2, "it is nested more deeply than any setting");
    if (event == Json::parse_event_t::key && depth == 1 && parsed != "format_version") {
      const std::string& name = field(parsed.get<std::string>()).name;
      require(seen.insert(name).second, "it has \"{}\" twice", name);
    }
    return true;
  };
  require(text.find('\0') == std::string::npos,
          "it is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
  Json object;
  try {
    object = Json::parse(text, watch, true, /*ignore_comments=*/true);
  } catch (const Json::exception& problem) {
    fail("it is not valid JSON: {}", problem.what());
  }
  require(object.is_object(), "it must hold a JSON object, such as {{\"lr\": 0.01}}");

  Choices choices;
  for (const auto& item : object.items()) {
    const std::string value = text_of(item.value());
    if (item.key() != "format_version") {
      choices[field(item.key()).name] = value;
    } else if (parse_number(value, 0, 1e9) != config_version) {
      fail("it has format version {}, and this Tapewalk reads version {}", value, config_version);
    }
  }
  return choices;
}

// A flag that would change nothing is refused, or a comparison over it would mislead. With
// --network spelled out it passes, because a printed command gives every setting.
void validate_network(const Settings& settings, const Choices& flags, const Networks& networks) {
  if (settings.network != Network::own) return;
  require(networks.any(),
          "--network own: this program has no networks of its own. Use the one that has");
  const bool uses_an_mlp = !networks.policy || (settings.has_critic() && !networks.critic);
  if (uses_an_mlp || flags.contains("network")) return;
  for (const char* name : {"hidden", "activation", "init"}) {
    require(!flags.contains(name),
            "--{} has no effect on this program's own network. For a plain one, add --network mlp",
            name);
  }
}

Layer layer_from_file(const Path& path) {
  const std::string text = read_file(path, 1 << 20);
  return {with_context(path.string(), [&] { return parse_config(text); }), path.string()};
}

}  // namespace

Choices choices_of(const Settings& settings) {
  Choices choices;
  for (const RunField& each : fields()) {
    if (each.is_in_use(settings) && each.name != "threads") choices[each.name] = each.get(settings);
  }
  return choices;
}

Settings resolve(const Request& request, const Catalog& catalog, const Networks& networks) {
  require(request.config.empty() || request.preset.empty(),
          "--config conflicts with --preset: give one of the two");
  const Layer flags{request.flags};
  Layer base;
  if (!request.config.empty()) base = layer_from_file(request.config);
  if (!request.preset.empty()) {
    base.choices =
        with_context("--preset", [&] { return choices_of(preset(request.preset).settings); });
    base.choices.erase("network");
  }

  // The environment and the algorithm come first, since they select the defaults.
  Settings settings{.env = catalog.front()->spec().name};
  for (const char* name : {"env", "algo"}) base.apply(field(name), settings);
  const Algorithm base_algo = settings.algo;
  for (const char* name : {"env", "algo"}) flags.apply(field(name), settings);
  const EnvironmentSpec spec =
      with_context((flags.choices.contains("env") ? flags : base).name_of(field("env")),
                   [&] { return find_environment(settings.env, catalog).spec(); });
  const Algorithm algo = settings.algo;
  settings = default_settings(spec.name, algo);
  if (networks.any()) settings.network = Network::own;

  for (const RunField& each : fields()) {
    // A file made for another algorithm than the flag's may keep that one's settings.
    const Layer& source = flags.choices.contains(each.name) || algo != base_algo ? flags : base;
    require(each.is_used_by(algo) || !source.choices.contains(each.name),
            "{} is not a setting of --algo {}", source.name_of(each),
            field("algo").get({.algo = algo}));
  }
  for (const Layer* layer : {&std::as_const(base), &flags}) {
    for (const RunField& each : fields()) {
      if (each.is_used_by(algo)) layer->apply(each, settings);
    }
  }
  settings.env = spec.name;

  // A default gives way to the flags around it.
  if (algo == Algorithm::ppo && !flags.choices.contains("minibatch") &&
      !base.choices.contains("minibatch")) {
    settings.minibatch =
        std::min<std::int64_t>(settings.minibatch, std::int64_t{settings.envs} * settings.rollout);
  }
  validate(settings, spec);
  validate_network(settings, request.flags, networks);
  return settings;
}

Settings read_config(const Path& path) {
  const Layer layer = layer_from_file(path);
  Settings settings;
  for (const RunField& each : fields()) layer.apply(each, settings);
  return settings;
}

std::string config_json(const Settings& settings) {
  const Choices choices = choices_of(settings);
  std::string text = fmt::format("{{\n  \"format_version\": {}", config_version);
  for (const RunField& each : fields()) {
    if (!choices.contains(each.name)) continue;
    std::string value = choices.at(each.name);
    if (each.kind == RunField::Kind::text) value = nlohmann::json(value).dump();
    if (each.kind == RunField::Kind::list)
      value = fmt::format("[{}]", value == "none" ? "" : value);
    text += fmt::format(",\n  \"{}\": {}", each.name, value);
  }
  return text + "\n}\n";
}

// Inside single quotes only a single quote is special, and '\'' stands for one.
std::string shell_command(const std::vector<std::string>& words) {
  constexpr const char* plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:=";
  std::vector<std::string> quoted = words;
  for (std::string& word : quoted) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) continue;
    word = fmt::format("'{}'", join(split(word, '\''), "'\\''"));
  }
  return join(quoted, " ");
}

std::vector<std::string> flags_of(const Choices& choices) {
  std::vector<std::string> words;
  for (const RunField& each : fields()) {
    if (choices.contains(each.name)) {
      words.insert(words.end(), {each.flag(), choices.at(each.name)});
    }
  }
  return words;
}

}  // namespace tapewalk
