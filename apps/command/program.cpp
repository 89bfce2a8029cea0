#include "apps/command/commands.hpp"
#include "apps/command/environments.hpp"
#include "base/text.hpp"

namespace tapewalk {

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

Look Program::look_for(const Environment& environment) const {
  const std::string& env = environment.spec().name;
  if (extensions.looks.contains(env)) return extensions.looks.at(env);
  return is_own(environment) && extensions.drawing ? Look{extensions.drawing} : look_of(env);
}

RunOptions Program::run_options(const Settings& settings) const {
  return {.networks = settings.network == Network::own ? extensions.networks : Networks{},
          .look = look_for(environment_of(settings, catalog)),
          .program = path(),
          .flags = flags_to_reach(*this, settings.env)};
}

LoadedPolicy Program::load(const Path& path, const PolicyHints& hints) const {
  if (!hints.env.empty() && !folded(hints.env).starts_with("gym:")) {
    with_context("--env", [&] { find_environment(hints.env, catalog); });
  }
  return load_policy(is_directory(path) ? path / "policy.safetensors" : path, hints, catalog,
                     extensions.networks, extensions.parts());
}

}  // namespace tapewalk
