#include "apps/command/commands.hpp"

namespace tapewalk {

std::string Program::command() const {
  std::vector<std::string> kept{name()};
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
  return std::ranges::any_of(extensions.environments,
                             [&](const auto& each) { return each.get() == &environment; });
}

Drawing Program::drawing_for(const Environment& environment) const {
  if (is_own(environment) && extensions.drawing) return extensions.drawing;
  return drawing_of(environment.spec().name);
}

RunOptions Program::run_options(const Settings& settings) const {
  return {.networks = settings.network == Network::own ? extensions.networks : Networks{},
          .drawing = drawing_for(find_environment(settings.env, catalog)),
          .program = name()};
}

LoadedPolicy Program::load(const Path& path, const PolicyHints& hints) const {
  if (!hints.env.empty()) with_context("--env", [&] { find_environment(hints.env, catalog); });
  return load_policy(is_directory(path) ? path / "policy.safetensors" : path, hints, catalog,
                     extensions.networks);
}

}  // namespace tapewalk
