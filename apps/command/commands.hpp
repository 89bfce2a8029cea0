#pragma once

// The commands. command_line.cpp reads the flags, and calls one of them.

#include "apps/command/command_line.hpp"
#include "apps/report/page.hpp"
#include "apps/run/config.hpp"
#include "apps/run/folder.hpp"
#include "apps/run/resolve.hpp"
#include "apps/run/run.hpp"
#include "rl/training/storage/policy_file.hpp"

namespace tapewalk {

enum Status { succeeded = 0, failed = 1, bad_input = 2, interrupted = 130 };

// What was typed. Each command has some of these, and command_line.cpp says what they mean.
struct Flags {
  std::string out;
  bool json = false;

  // train, reason and compare
  Choices settings;
  std::string config, preset, resume;
  bool may_continue = false;
  double checkpoint_seconds = 1;

  // eval, play, estimators and reproduce
  std::string path, record, experiment;
  PolicyHints hints;
  int episodes = 1, group_size = 8;
  std::int64_t seed = 0;
  double speed = 30;
  bool sample = false, mistakes = false, tokens = false;

  // compare and report
  std::vector<std::string> vary, folders;
  std::string metric = "evaluation";
  int seeds = 10;
  bool print_commands = false, pool = false;

  Request request() const;  // Reads the config file.
};

struct Program {
  std::vector<std::string> words;  // As it was called, from its own name on.
  Extensions extensions;
  Catalog catalog{};
  std::string python = "python3";

  std::string name() const { return Path(words[0]).filename().string(); }
  std::string path() const;     // By which a shell finds it, from any folder.
  std::string command() const;  // The call as a line for a shell, without --out.
  bool is_own(const Environment& environment) const;
  Scene scene_for(const Environment& environment) const;
  RunOptions run_options(const Settings& settings) const;

  // `path` is a run folder or a weights file.
  LoadedPolicy load(const Path& path, const PolicyHints& hints) const;

  // With --from, adds the environment and the form of network that its policy needs.
  Request with_start(Request request) const;
};

// The program's own environments, the built-in ones, the landers, and any "gym:ID". The program
// must outlive it.
Catalog catalog_of(const Program& program);

Status train_command(const Program& program, const Flags& flags);
Status reason_command(const Program& program, const Flags& flags);
Status eval_command(const Program& program, const Flags& flags);
Status play_command(const Program& program, const Flags& flags);
Status envs_command(const Program& program, const Flags& flags);
Status estimators_command(const Program& program, const Flags& flags);
Status token_estimators_command(const Program& program, const Flags& flags);
Status compare_command(const Program& program, const Flags& flags);
Status report_command(const Program& program, const Flags& flags);
Status reproduce_command(const Program& program, const Flags& flags);
Status check_command(const Program& program, const Flags& flags);

// Throws at the first problem with an environment of the program's own.
void check_before_training(const Program& program, const Settings& settings);

// How a command ends: with `json` if that was asked for, or else with `text` and where to look.
Status print_results(const Flags& flags, const std::string& text, const std::string& json,
                     const Path& folder);

// The same with the page's text, after writing the page with the command that repeats it.
Status publish(const Program& program, const Flags& flags, Page& page, Json json,
               const Path& folder);

}  // namespace tapewalk
