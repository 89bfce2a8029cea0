#pragma once

// Settings to and from text: flags, config.json, and a command that repeats a run.

#include <map>

#include "base/files.hpp"
#include "envs/catalog.hpp"
#include "rl/agent.hpp"
#include "rl/settings.hpp"

namespace tapewalk {

// Values for some of the settings, as text, by their RunField's name.
using Choices = std::map<std::string, std::string>;

// Every setting that has a say in the result. That leaves out `threads`.
Choices choices_of(const Settings& settings);

// What a user asked for. Flags come before a config file or a preset, and those before the tuned
// defaults of the environment and algorithm.
struct Request {
  Choices flags{};
  std::string config{}, preset{};
};

// Throws an Error that names the flag or file at fault.
Settings resolve(const Request& request, const Catalog& catalog = built_in_environments(),
                 const Networks& networks = {});

std::string config_json(const Settings& settings);

// A config file as it stands, whether or not its environment is known here.
Settings read_config(const Path& path);

// One line for a POSIX shell, on which each word stays one word.
std::string shell_command(const std::vector<std::string>& words);

// "--lr", "0.01", ... for each choice.
std::vector<std::string> flags_of(const Choices& choices);

}  // namespace tapewalk
