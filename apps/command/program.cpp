#include <nlohmann/json.hpp>

#include "apps/command/commands.hpp"
#include "apps/run/migrations.hpp"
#include "base/text.hpp"
#include "rl/training/defaults.hpp"

namespace tapewalk {

Request Flags::request() const {
  require(config.empty() || preset.empty(),
          "--config conflicts with --preset: give one of the two");
  if (!config.empty()) return {settings, {read_choices(config), config}};
  if (preset.empty()) return {settings};
  const Settings named =
      with_context("--preset", [&] { return tapewalk::preset(preset).settings; });
  return {settings, {choices_of(named), "--preset"}, true};
}

// A name without a slash was found on the PATH.
std::string Program::path() const {
  if (words[0].find('/') == std::string::npos) return words[0];
  return std::filesystem::weakly_canonical(std::filesystem::absolute(words[0])).string();
}

std::string Program::command() const {
  std::vector<std::string> kept{path()};
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "--out") {
      ++i;
    } else if (!words[i].starts_with("--out=")) {
      kept.push_back(words[i]);
    }
  }
  return shell_command(kept);
}

bool Program::is_own(const Environment& environment) const {
  return std::ranges::any_of(extensions.environments, [&](const auto& each) {
    return each->spec().name == environment.spec().name;
  });
}

Scene Program::scene_for(const Environment& environment) const {
  const std::string& env = environment.spec().name;
  return extensions.looks.contains(env) ? extensions.looks.at(env) : scene_of(env);
}

RunOptions Program::run_options(const Settings& settings) const {
  RunOptions options{
      .networks = settings.network == Network::own ? extensions.networks : Networks{},
      .scene = scene_for(environment_of(settings, catalog)),
      .program = path()};
  if (settings.env.starts_with("gym:") && python != Program().python) {
    const bool is_path = python.find('/') != std::string::npos;
    options.flags = {"--python", is_path ? absolute(Path(python)).string() : python};
  }
  return options;
}

LoadedPolicy Program::load(const Path& path, const PolicyHints& hints) const {
  if (!hints.env.empty() && !folded(hints.env).starts_with("gym:")) {
    with_context("--env", [&] { find_environment(hints.env, catalog); });
  }
  return load_policy(path, hints, catalog, extensions.networks, extensions.parts());
}

Request Program::with_start(Request request) const {
  Choices& flags = request.flags;
  if (!flags.contains("from")) return request;
  require(!flags.at("from").empty(), "--from: it is empty");
  const Path start = std::filesystem::weakly_canonical(std::filesystem::absolute(flags.at("from")));
  flags["from"] = start.string();
  if (is_record_of_a_run(flags)) return request;  // It may be going on, and its start be gone.

  Choices given = request.given();
  PolicyHints hints{given["env"], flags.contains("activation") ? flags.at("activation") : ""};
  for (const auto& [setting, value] : given) {
    if (setting.starts_with("env.")) hints.env_options[setting.substr(4)] = value;
  }
  LoadedPolicy loaded = with_context("--from", [&] { return load(start, hints); });
  Choices needed = settings_to_start_from(loaded.policy);

  // A network of one's own that has the form of ours is saved as ours is.
  const Path config = (is_directory(start) ? start : start.parent_path()) / "config.json";
  if (!given.contains("network") && extensions.networks.policy && exists(config)) {
    flags["network"] = given["network"] = upgraded_settings(read_choices(config))["network"];
  }
  if (given["network"] == "own") {
    for (const char* setting : {"network", "hidden", "activation"}) needed.erase(setting);
  }
  flags.merge(needed);
  const EnvironmentSpec& spec = loaded.environment.spec();
  flags.emplace("env", spec.name);
  if (spec.frames > 1) flags.emplace("frames", std::to_string(spec.frames));
  for (const auto& [option, value] : spec.options) flags.emplace("env." + option, value);
  return request;
}

Status print_results(const Flags& flags, const std::string& text, const std::string& json,
                     const Path& folder) {
  if (flags.json) {
    fmt::print("{}\n", json);
  } else {
    fmt::print("{}Files: {} (open report.html in a browser)\n", text, folder.string());
  }
  return succeeded;
}

Status publish(const Program& program, const Flags& flags, Page& page, Json json,
               const Path& folder) {
  page.how_to_repeat(program.command());
  page.write(folder);
  json["out"] = folder.string();
  return print_results(flags, page.take_text(), json_text(json), folder);
}

}  // namespace tapewalk
