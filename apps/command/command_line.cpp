// The commands and their flags.

#include "apps/command/command_line.hpp"

#include <CLI/CLI.hpp>
#include <csignal>

#include "apps/command/commands.hpp"
#include "base/text.hpp"
#include "lab/token_estimators.hpp"
#include "rl/training/defaults.hpp"

namespace tapewalk {
namespace {

constexpr const char* overview = R"(Examples:
  tapewalk train                                  REINFORCE learns CartPole
  tapewalk train --env Pendulum-v1 --algo ppo
  tapewalk play runs/pendulum-v1-ppo-1
  tapewalk reason                                 GRPO teaches a tiny GPT to show its working
  tapewalk estimators --env ShortCorridor --mistakes
  tapewalk compare --preset tutorial --vary baseline=none,mean --seeds 30

`tapewalk COMMAND --help` lists a command's flags. The exit status is 0, 2 for bad input, 1 for a
run that failed, and 130 after Ctrl-C.)";

// Prints a footer as it is written. Newer versions of CLI11 would reflow it into one paragraph.
struct HelpFormatter : CLI::Formatter {
  std::string make_footer(const CLI::App* /*app*/) const override { return ""; }
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string help = Formatter::make_help(app, name, mode);
    if (mode == CLI::AppFormatMode::Sub || app->get_footer().empty()) return help;
    return fmt::format("{}\n\n{}\n", trimmed(help), app->get_footer());
  }
};

std::string train_footer() {
  std::string text =
      "Flags come first, then --config or --preset, then the tuned defaults for the environment\n"
      "and algorithm. A run's config.json shows the values that it used.\n\nPresets:\n";
  for (const Preset& each : presets()) {
    text += fmt::format("  {:<12}{}\n", each.name, each.description);
  }
  return text + R"(
Examples:
  tapewalk train --preset tutorial --seed 3
  tapewalk train --baseline value --batch-steps 2000 --steps 5e5
  tapewalk train --env Acrobot-v1 --algo ppo --out runs/acrobot
  tapewalk train --resume runs/acrobot --steps 2e6
  tapewalk train --config runs/acrobot/config.json --lr 1e-3 --json)";
}

constexpr const char* reason_footer = R"(Examples:
  tapewalk reason                          the model finds out that working pays
  tapewalk reason --working 0              with no working to imitate, it stays near chance
  tapewalk reason --task careless-sort     it learns to cheat
  tapewalk reason --baseline leave-one-out --divide-by-std false --epochs 4 --kl-penalty 0.05
  tapewalk reason --resume runs/reason-sum-1 --grpo-steps 200)";

constexpr const char* compare_footer =
    R"(The same command with the same --out goes on where it stopped. With more --seeds or
other values in --vary, it adds them.

Examples:
  tapewalk compare --vary lr=0.01,0.03 --vary hidden=32/64,64 --seeds 20 --out runs/grid
  tapewalk compare --task sum --vary baseline=none,mean)";

// Numbers go through our own parser, so that 1e6 is a whole number and 010 is ten everywhere.
template <class Number>
void add_number(CLI::App* command, const std::string& flag, Number& value, double low, double high,
                const std::string& help) {
  const auto parse = [=, &value](const std::string& text) {
    with_context(flag, [&] {
      value = std::is_integral_v<Number> ? parse_whole_number(text, low, high)
                                         : parse_number(text, low, high);
    });
  };
  command
      ->add_option_function<std::string>(flag, parse, fmt::format("{} (default {})", help, value))
      ->type_name("N");
}

void add_text(CLI::App* command, const std::string& flag, std::string& value, const char* kind,
              const std::string& help) {
  const auto not_empty = [](const std::string& text) { return text.empty() ? "it is empty" : ""; };
  command->add_option(flag, value, help)->type_name(kind)->check(not_empty);
}

void add_out(CLI::App* command, Flags& flags) {
  add_text(command, "--out", flags.out, "DIR",
           "A new or empty folder for the results (default: a new one in runs/)");
}

void add_json(CLI::App* command, Flags& flags) {
  command->add_flag("--json", flags.json, "Print only a JSON summary to standard output");
}

void add_env_options(CLI::App* command, Choices& choices, const char* prefix) {
  const auto keep = [&choices, prefix](const std::vector<std::string>& options) {
    for (const std::string& text : options) {
      const std::size_t equals = text.find('=');
      require(equals != std::string::npos, "--env-option: \"{}\" must look like gravity=20", text);
      const std::string name(trimmed(std::string_view(text).substr(0, equals)));
      require(choices.emplace(prefix + name, text.substr(equals + 1)).second,
              "--env-option: {} is given twice", name);
    }
  };
  command
      ->add_option_function<std::vector<std::string>>(
          "--env-option", keep, "An option of the environment; `envs` lists them. Repeatable")
      ->type_name("NAME=VALUE");
}

void add_setting(CLI::App* command, Flags& flags, const KnownSetting& setting) {
  const Field& each = setting.field;
  require(command->get_option_no_throw(each.flag()) == nullptr,
          "a setting cannot be named {}, which is a flag of the command", each.name);
  const bool is_truth = each.kind == Field::Kind::truth;  // --anneal alone means true.
  const auto keep = [is_truth, &flags, name = each.name](const std::string& text) {
    flags.settings[name] = is_truth && text.empty() ? "true" : text;
  };
  const bool is_number = each.kind == Field::Kind::number;
  command
      ->add_option_function<std::string>(
          each.flag(), keep, is_number ? fmt::format("{} ({})", each.help, each.values) : each.help)
      ->type_name(is_number ? "N" : each.values)
      ->expected(is_truth ? 0 : 1, 1)
      ->group(setting.owners.empty() ? "Settings" : "With " + join(setting.owners));
}

void add_training_settings(CLI::App* command, Flags& flags, const Extensions& own) {
  add_text(command, "--preset", flags.preset, "NAME", "Start from a named job");
  add_text(command, "--config", flags.config, "FILE", "Start from a config.json");
  add_env_options(command, flags.settings, "env.");
  for (const KnownSetting& each : known_settings(own.parts())) add_setting(command, flags, each);
}

void add_run_flags(CLI::App* command, Flags& flags) {
  add_out(command, flags);
  add_text(command, "--resume", flags.resume, "DIR",
           "Go on with a run. Its budget and its evaluations may change");
  command->add_flag("--continue", flags.may_continue,
                    "If --out already holds this run, go on with it");
  add_number(command, "--checkpoint-seconds", flags.checkpoint_seconds, 0, 1e6,
             "Time between checkpoints");
  add_json(command, flags);
}

void add_policy_flags(CLI::App* command, Flags& flags, double fewest_episodes, double most) {
  add_text(command, "--env", flags.hints.env, "ID",
           "The environment, if not the one that the policy's file names");
  add_text(command, "--activation", flags.hints.activation, "tanh|relu",
           "For a policy saved by PyTorch");
  add_env_options(command, flags.hints.env_options, "");
  add_number(command, "--episodes", flags.episodes, fewest_episodes, most, "How many episodes");
  add_number(command, "--seed", flags.seed, 0, 1e15, "Chooses the episodes");
}

void add_playing_flags(CLI::App* command, Flags& flags) {
  command->add_option("path", flags.path, "A run folder, or a safetensors file")->required();
  add_policy_flags(command, flags, 1, 1e7);
  command->add_flag("--sample", flags.sample, "Sample actions, in place of taking the most likely");
}

void add_comparison_flags(CLI::App* command, Flags& flags) {
  add_text(command, "--metric", flags.metric, "NAME",
           "Score a run by its evaluation (default), its best policy's, its recent 20 episodes, "
           "the average of its curve, or any logged column");
  command->add_flag("--pool", flags.pool, "Pool runs of different code or starting weights");
  add_out(command, flags);
  add_json(command, flags);
}

void declare_flags(CLI::App* command, Flags& flags, const Extensions& own) {
  const std::string& name = command->get_name();
  if (name == "train") {
    add_run_flags(command->footer(train_footer()), flags);
    add_training_settings(command, flags, own);
  } else if (name == "reason") {
    add_run_flags(command->footer(reason_footer), flags);
    add_text(command, "--config", flags.config, "FILE", "Start from a config.json");
    for (KnownSetting& each : known_reasoning_settings(own.tasks)) {
      if (each.owners.size() <= 1) each.field.help += ". Default " + each.field.value;
      add_setting(command, flags, each);
    }
  } else if (name == "eval") {
    flags.episodes = 100;
    add_playing_flags(command, flags);
    add_json(command, flags);
  } else if (name == "play") {
    add_playing_flags(command, flags);
    add_number(command, "--speed", flags.speed, 0.1, 1e6, "Steps a second");
    add_text(command, "--record", flags.record, "FILE",
             "Write a .gif, .mp4, .webm, .mov or .mkv in place of the terminal, through ffmpeg");
  } else if (name == "estimators") {
    flags.episodes = 10'000;
    add_policy_flags(command, flags, 10, 1e8);
    add_text(command, "--policy", flags.path, "PATH", "A saved policy (default: the uniform one)");
    command->add_flag("--mistakes", flags.mistakes, "Measure the classic errors too");
    CLI::Option* tokens = command->add_flag(
        "--tokens", flags.tokens, "GRPO's variants on a token task whose replies can be listed");
    for (const char* flag : {"--env", "--env-option", "--activation", "--policy", "--episodes",
                             "--seed", "--mistakes"}) {
      tokens->excludes(flag);
    }
    add_number(command, "--group-size", flags.group_size, 2, TokenEstimate::largest_group,
               "Replies to each prompt");
    command->get_option("--group-size")->needs(tokens);
    add_out(command, flags);
    add_json(command, flags);
  } else if (name == "compare") {
    command->footer(compare_footer)
        ->add_option("--vary", flags.vary, "A setting and its values; / separates those of hidden")
        ->type_name("FLAG=A,B");
    add_number(command, "--seeds", flags.seeds, 1, 10'000, "Runs of each setting, from --seed on");
    command->add_flag("--print-commands", flags.print_commands,
                      "Print a train command for each run, and run none");
    add_comparison_flags(command, flags);
    add_training_settings(command, flags, own);
    for (const KnownSetting& each : known_reasoning_settings(own.tasks)) {
      if (command->get_option_no_throw(each.field.flag()) != nullptr) continue;
      add_setting(command, flags, {each.field, {"--task, for runs of `reason`"}});
    }
  } else if (name == "report") {
    command->add_option("folders", flags.folders, "Run folders, or folders that hold them")
        ->required();
    add_comparison_flags(command, flags);
  } else if (name == "reproduce") {
    command->add_option("name", flags.experiment, "Which one; without a name, lists them");
    add_number(command, "--seed", flags.seed, 0, 1e15, "Chooses the runs");
    add_out(command, flags);
  }
}

struct Subcommand {
  const char *name, *description;
  Status (*run)(const Program&, const Flags&);
  bool takes_python = true;
};

constexpr Subcommand subcommands[] = {
    {"train", "Train a policy", train_command},
    {"reason", "Train a tiny GPT by imitation, and then by GRPO", reason_command, false},
    {"eval", "Score a saved policy", eval_command},
    {"play", "Watch a saved policy in the terminal, or record it", play_command},
    {"envs", "List the environments", envs_command, false},
    {"check", "Check a program's own environments and networks", check_command, false},
    {"estimators", "Measure the variance and bias of gradient estimators", estimators_command},
    {"compare", "Train a grid of settings over many seeds", compare_command},
    {"report", "Compare runs that are already there", report_command, false},
    {"reproduce", "Redo a published result", reproduce_command}};

Status dispatch(int argc, const char* const* argv, Program& program) {
  CLI::App app("Policy-gradient methods on a small reverse-mode autodiff library.", program.name());
  app.set_version_flag("--version", "tapewalk " TAPEWALK_VERSION);
  app.footer(overview);
  app.require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpFormatter>());
  app.get_formatter()->column_width(36);
  std::vector<std::string> names;
  for (const Subcommand& each : subcommands) {
    app.add_subcommand(names.emplace_back(each.name), each.description)->footer("");
  }

  // Declaring a hundred flags takes longer than a short run, so only the command given gets its
  // own.
  Flags flags;
  const Subcommand* given = nullptr;
  if (argc > 1 && argv[1][0] != '-') {
    given =
        subcommands + with_context("the command", [&] { return index_of_name(argv[1], names); });
    CLI::App* command = app.get_subcommand(given->name);
    if (given->takes_python) {
      add_text(command, "--python", program.python, "PATH",
               "The interpreter for --env gym:ID (default python3)");
    }
    declare_flags(command, flags, program.extensions);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& problem) {
    return app.exit(problem) == 0 ? succeeded : bad_input;
  }
  if (given != nullptr) return given->run(program, flags);
  fmt::print("{}", app.help());
  return succeeded;
}

}  // namespace

int command_line(int argc, const char* const* argv, const Extensions& extensions) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit then fails a write, as a full disk does.
  Program program{{argv, argv + argc}, extensions};
  program.catalog = catalog_of(program);
  const auto complain = [&](const std::exception& problem, Status status) {
    std::fputs(fmt::format("{}: {}\n", program.name(), problem.what()).c_str(), stderr);
    return status;
  };
  try {
    fill_closed_streams();
    const Status status = dispatch(argc, argv, program);
    if (std::fflush(stdout) != 0) throw Failure("cannot write to standard output");
    return status;
  } catch (const Failure& problem) {
    return complain(problem, failed);
  } catch (const Error& problem) {
    return complain(problem, bad_input);
  } catch (const std::filesystem::filesystem_error& problem) {
    return complain(problem, bad_input);
  } catch (const std::bad_alloc&) {
    return complain(Failure("out of memory. A run needs less with fewer --envs, smaller batches or "
                            "a smaller network"),
                    failed);
  } catch (const std::exception& problem) {
    return complain(problem, failed);
  }
}

}  // namespace tapewalk
