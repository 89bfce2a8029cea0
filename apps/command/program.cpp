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

Drawing Program::drawing_for(const Environment& environment) const {
  const bool is_users = std::ranges::any_of(
      extensions.environments, [&](const auto& each) { return each.get() == &environment; });
  return is_users && extensions.drawing ? extensions.drawing : drawing_of(environment.spec().name);
}

RunOptions Program::run_options(const Environment& environment) const {
  return {.networks = extensions.networks, .drawing = drawing_for(environment), .program = name()};
}

LoadedPolicy Program::load(const Path& path, const PolicyHints& hints) const {
  if (!hints.env.empty()) with_context("--env", [&] { find_environment(hints.env, catalog); });
  return load_policy(is_directory(path) ? path / "policy.safetensors" : path, hints, catalog,
                     extensions.networks);
}

}  // namespace tapewalk
