#include <cmath>

#include "apps/command/commands.hpp"
#include "apps/command/progress.hpp"
#include "apps/run/run_page.hpp"
#include "apps/run/trainer_report.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Of the first step of the latest batch, under the policy that took it.
double first_log_prob(Trainer& trainer) {
  Tape tape;
  const Rows first{0, 1};
  const Var outputs = first.of(trainer.batch().outputs, tape);
  return trainer.policy().score(outputs, first.of(trainer.batch().actions, tape)).log_prob.item();
}

void print_evaluations(const Summary& summary) {
  if (!summary.evaluation || !summary.sampled) return;
  fmt::print("Evaluation: {}, the better of two ways to play {}\n", readable(summary.score()),
             counted(summary.evaluation->episodes, "fresh episode"));
  fmt::print("  {}\n  {}\n", evaluation_text(*summary.evaluation, Acting::most_likely),
             evaluation_text(*summary.sampled, Acting::sample));
  for (const auto& [name, value] : summary.metrics) fmt::print("  {}: {}\n", name, readable(value));
  if (summary.best && summary.best->step < summary.steps) {
    fmt::print("Best policy along the way: {} on {}, from step {} (best.safetensors)\n",
               readable(summary.best->score), counted(summary.best->episodes, "fresh episode"),
               readable(summary.best->step));
  }
}

void print_summary(const Summary& summary, const Settings& settings) {
  const std::string totals = fmt::format("{} and {}", counted(summary.steps, "step"),
                                         counted(summary.episodes, "episode"));
  if (summary.steps_trained == 0) {
    fmt::print(
        "Nothing was left to train: the run has used its budget, with {}.\n"
        "To go on, give --resume a larger one, such as --steps {}.\n",
        totals, 2 * summary.steps);
  } else {
    fmt::print("Trained {} with {}: {}{} in {:.2f} s\n", settings.env, settings.algo.name, totals,
               summary.steps_trained < summary.steps
                   ? ", the last " + counted(summary.steps_trained, "step")
                   : "",
               summary.seconds);
  }
  if (summary.episodes == 0) {
    fmt::print("No training episode has ended\n");
  } else {
    fmt::print("Mean of the last {}: {}\n",
               counted(std::min<double>(summary.episodes, History::recent_rows), "return"),
               readable(summary.recent_return));
  }
  if (!std::isnan(summary.mean_gradient_norm)) {
    fmt::print("Mean gradient norm: {:.5g}\n", summary.mean_gradient_norm);
  }
  print_evaluations(summary);
  if (summary.solved_at) fmt::print("{}\n", wrapped_text(solved_text(summary)));
  fmt::print("Files: {} (open report.html in a browser)\n", summary.out.string());
}

}  // namespace

// A resumed run keeps its settings, but for its budget and the number of threads. Naming its
// own environment again allows that to import its module.
Request TrainFlags::request_to_resume(const char* advice) const {
  const auto forbid = [&](bool is_given, const std::string& flag) {
    require(!is_given,
            "{} conflicts with --resume, which keeps the run's own settings and folder{}", flag,
            advice);
  };
  forbid(!out.empty(), "--out");
  forbid(!request.config.empty(), "--config");
  forbid(!request.preset.empty(), "--preset");
  const Path config = Path(resume) / "config.json";
  for (const auto& [name, value] : request.flags) {
    const bool is_its_own = name == "env" && folded(value) == folded(read_choices(config)["env"]);
    forbid(name != "threads" && !is_its_own && !is_budget(name), Field::flag_of(name));
  }
  require(exists(config), "--resume: {} holds no run: it has no config.json", resume);
  return {.flags = request.flags, .config = config.string()};
}

void TrainFlags::apply_to(RunOptions& options) const {
  require(!may_continue || !out.empty(), "--continue needs --out, the run's folder");
  options.out = resume.empty() ? out : resume;
  options.resume = !resume.empty() || (may_continue && exists(options.out / "config.json"));
  options.checkpoint_seconds = checkpoint_seconds;
  options.should_stop = stop_was_asked;
}

Status train_command(const Program& program, const TrainFlags& flags) {
  const Request request =
      flags.resume.empty()
          ? program.with_start(flags.request)
          : flags.request_to_resume(". To start a new run from its policy, use --from");
  require(request.config.empty() || !is_of_reasoning(read_choices(request.config)),
          "{} holds the settings of a run of `reason`, so give it to that command", request.config);
  const Settings settings =
      resolve(request, program.catalog, program.extensions.networks, program.extensions.parts());
  check_before_training(program, settings);
  const Environment& environment = environment_of(settings, program.catalog);

  Progress progress;
  std::optional<double> first;
  RunOptions options = program.run_options(settings);
  flags.apply_to(options);
  options.on_start = [&](const Path& folder) { progress.announce(folder); };
  options.on_update = [&](Trainer& trainer) {
    if (trainer.updates() == 1 && folded(flags.request.preset) == "tutorial") {
      first = first_log_prob(trainer);
    }
    for (const Episode& episode : trainer.batch().finished) {
      progress.add_episode(episode.total_reward);
    }
    progress.show(trainer.progress(), trainer.steps(), trainer.episodes());
    return true;
  };
  catch_interrupts();
  const Summary summary = train(environment, settings, options);

  if (summary.was_interrupted) {
    fmt::print(stderr, "\nStopped and saved after {}. To go on:\n  {}\n",
               counted(summary.steps, "step"), command_to_go_on(settings, options, summary.out));
    return interrupted;
  }
  if (!summary.failure.empty()) {
    throw Failure(fmt::format("{}\nThe logs are in {}", summary.failure, summary.out.string()));
  }
  if (first) {
    fmt::print(flags.json ? stderr : stdout,
               "First log-probability: {:.4f} (of the first action; a fair coin gives -0.6931)\n",
               *first);
  }
  if (flags.json) {
    fmt::print("{}\n", summary.to_json());
  } else {
    print_summary(summary, settings);
  }
  return succeeded;
}

}  // namespace tapewalk
