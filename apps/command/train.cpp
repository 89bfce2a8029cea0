// The commands train and reason.

#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "apps/run/reasoning_run.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Naming a resumed run's own environment again allows that to import its module. `advice` ends a
// complaint about a flag.
Request request_to_resume(const Flags& flags, const char* advice) {
  const auto forbid = [&](bool is_given, const std::string& flag) {
    require(!is_given,
            "{} conflicts with --resume, which keeps the run's own settings and folder{}", flag,
            advice);
  };
  forbid(!flags.out.empty(), "--out");
  forbid(!flags.config.empty(), "--config");
  forbid(!flags.preset.empty(), "--preset");
  for (const auto& [name, value] : flags.settings) {
    forbid(name != "env" && !may_change_on_resuming(name), Field::flag_of(name));
  }
  const Path config = Path(flags.resume) / "config.json";
  require(exists(config), "--resume: {} holds no run: it has no config.json", flags.resume);
  Choices stored = read_choices(config);
  forbid(
      flags.settings.contains("env") && folded(flags.settings.at("env")) != folded(stored["env"]),
      "--env");
  return {flags.settings, {stored, config.string()}};
}

// Adds the folder, checkpoints and Ctrl-C.
RunOptions as_flags_ask(RunOptions options, const Flags& flags, ProgressDisplay& display) {
  require(!flags.may_continue || !flags.out.empty(), "--continue needs --out, the run's folder");
  options.out = flags.resume.empty() ? flags.out : flags.resume;
  options.resume =
      !flags.resume.empty() || (flags.may_continue && exists(options.out / "config.json"));
  options.checkpoint_seconds = flags.checkpoint_seconds;
  options.on_start = [&display](const Path& folder) {
    display.screen.say("To watch it in a browser: " + (folder / "report.html").string());
  };
  options.should_stop = stop_was_asked;
  catch_interrupts();
  return options;
}

// `text` describes a run that went well.
Status conclude(const Summary& summary, const Flags& flags, const std::string& text) {
  if (summary.was_interrupted) {
    fmt::print(stderr, "\nStopped and saved after {}. To go on:\n  {}\n",
               counted(summary.steps, "step"), summary.command_to_go_on);
    return interrupted;
  }
  if (!summary.failure.empty()) {
    const std::string message = summary.failure + "\nThe logs are in " + summary.out.string();
    require(!summary.is_task_at_fault, "{}", message);
    throw Failure(message);
  }
  if (!summary.eval_warning.empty()) fmt::print(stderr, "{}\n", summary.eval_warning);
  return print_results(flags, text, summary.to_json(), summary.out);
}

// Of the first step of the latest batch, under the policy that took it.
double first_log_prob(Trainer& trainer) {
  Tape tape;
  const Rows first{0, 1};
  const Var outputs = first.of(trainer.batch().outputs, tape);
  return trainer.policy().score(outputs, first.of(trainer.batch().actions, tape)).log_prob.item();
}

std::string training_text(const Summary& summary, const Settings& settings) {
  if (summary.steps_trained == 0) {
    return fmt::format(
        "Nothing was left to train: the run has used its budget.\nTo go on, give --resume a larger "
        "one, such as --steps {}.\n\n",
        2 * summary.steps);
  }
  return fmt::format("Trained {} with {} for {}{} in {:.2f} s\n\n", settings.env,
                     settings.algo.name, summary.steps_trained < summary.steps ? "the last " : "",
                     counted(summary.steps_trained, "step"), summary.seconds);
}

}  // namespace

Status train_command(const Program& program, const Flags& flags) {
  const Request request =
      flags.resume.empty()
          ? program.with_start(flags.request())
          : request_to_resume(flags, ". To start a new run from its policy, use --from");
  const Settings settings = resolve_training(
      {request}, program.catalog, program.extensions.networks, program.extensions.parts())[0];
  check_before_training(program, settings);

  ProgressDisplay display;
  std::optional<double> first;
  RunOptions options = as_flags_ask(program.run_options(settings), flags, display);
  options.on_update = [&](Trainer& trainer) {
    if (trainer.updates() == 1 && folded(flags.preset) == "tutorial") {
      first = first_log_prob(trainer);
    }
    for (const Episode& each : trainer.batch().finished) display.add_episode(each.total_reward);
    display.show(trainer.progress(), [&] {
      return counted(trainer.steps(), "step") + ", " + counted(trainer.episodes(), "episode");
    });
    return true;
  };
  const Summary summary = train(environment_of(settings, program.catalog), settings, options);
  if (first) {
    fmt::print(flags.json ? stderr : stdout,
               "First log-probability: {:.4f} (of the first action; a fair coin gives -0.6931)\n",
               *first);
  }
  return conclude(summary, flags, training_text(summary, settings) + results_text(summary));
}

Status reason_command(const Program& program, const Flags& flags) {
  const Request request = flags.resume.empty() ? flags.request() : request_to_resume(flags, "");
  const ReasoningSettings settings = resolve_reasoning({request}, program.extensions.tasks)[0];

  ProgressDisplay display;
  const auto show = [&](const Reasoner& reasoner, const Metrics& metrics) {
    display.show(reasoner.progress(), [&] {
      const int steps = reasoner.grpo_steps();
      if (steps > 0) {
        return fmt::format("GRPO step {}, accuracy {:.2f}", steps, metrics["accuracy"]);
      }
      return fmt::format("imitation step {}, loss {:.3f}", reasoner.imitation_steps(),
                         metrics["loss"]);
    });
  };
  const Summary summary =
      reason(settings, as_flags_ask({.program = program.path()}, flags, display), show);
  return conclude(summary, flags,
                  fmt::format("{}{} of imitation and {} of GRPO; this call trained for {:.2f} s\n",
                              summary.text, counted(settings.imitation_steps, "step"),
                              readable(summary.steps), summary.seconds));
}

}  // namespace tapewalk
