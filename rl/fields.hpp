#pragma once

// The one list of settings by name. Flags, config files, help and checks are all made from it.

#include <functional>

#include "envs/environment.hpp"
#include "rl/settings.hpp"

namespace tapewalk {

struct RunField {
  enum class Kind { number, truth, text, list };

  std::string name;  // "batch_episodes" in a file, and --batch-episodes as a flag.
  std::string help;
  std::vector<Algorithm> algorithms;  // Those that use it; empty for all.
  Kind kind;
  std::string values;  // What it may be, in words.
  std::function<std::string(const Settings&)> get;
  std::function<void(Settings&, const std::string&)> set;  // Throws if the text is no valid value.

  std::string flag() const;
  bool is_used_by(Algorithm algorithm) const;

  // Of steps and episodes only one is in use, and likewise of batch_episodes and batch_steps.
  // This is the other one of the pair, if there is one.
  const RunField* rival() const;

  // Whether it has a say in this run.
  bool is_in_use(const Settings& settings) const;
};

const std::vector<RunField>& fields();

// By name or flag, in any letter case and with - or _. The error offers the known names.
const RunField& field(std::string_view name);

// Throws if a setting is out of range, conflicts with another, or makes the run too large.
void validate(const Settings& settings, const EnvironmentSpec& environment);

}  // namespace tapewalk
