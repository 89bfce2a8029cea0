#include <cmath>

#include "apps/command/commands.hpp"
#include "apps/command/progress.hpp"
#include "apps/report/table.hpp"
#include "base/text.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

// A resumed run keeps its settings. Only the number of threads, which changes no result, is free.
Request request_to_resume(const TrainFlags& flags) {
  const char* conflict =
      "{} conflicts with --resume, which keeps the run's own settings and folder";
  require(flags.out.empty(), fmt::runtime(conflict), "--out");
  require(flags.request.config.empty(), fmt::runtime(conflict), "--config");
  require(flags.request.preset.empty(), fmt::runtime(conflict), "--preset");
  for (const auto& [name, value] : flags.request.flags) {
    require(name == "threads", fmt::runtime(conflict), field(name).flag());
  }
  const Path config = Path(flags.resume) / "config.json";
  require(exists(config), "--resume: {} holds no run: it has no config.json", flags.resume);
  return {.flags = flags.request.flags, .config = config.string()};
}

// Of the first step of the latest batch, under the policy that took it.
double first_log_prob(Trainer& trainer) {
  Tape tape;
  const Rows first{0, 1};
  const Var outputs = first.of(trainer.batch().outputs, tape);
  return trainer.policy().score(outputs, first.of(trainer.batch().actions, tape)).log_prob.item();
}

void print_summary(const Summary& summary, const Settings& settings) {
  fmt::print("Trained {} with {}: {} steps and {} episodes in {:.2f} s\n", settings.env,
             field("algo").get(settings), readable(summary.steps), readable(summary.episodes),
             summary.seconds);
  fmt::print("Mean of the last 20 returns: {}\n",
             std::isnan(summary.recent_return) ? "no episode has ended"
                                               : fmt::format("{:.1f}", summary.recent_return));
  fmt::print("Mean gradient norm: {:.5g}\n", summary.mean_gradient_norm);
  if (const auto& evaluation = summary.evaluation) {
    fmt::print(
        "Evaluation: {:.1f}, deviation {:.1f}, over {} episodes with the most likely action\n",
        evaluation->mean, evaluation->deviation, evaluation->episodes);
  }
  fmt::print("Files: {} (open report.html in a browser)\n", summary.out.string());
}

}  // namespace

Status train_command(const Program& program, const TrainFlags& flags) {
  const bool resuming = !flags.resume.empty();
  const Settings settings = resolve(resuming ? request_to_resume(flags) : flags.request,
                                    program.catalog, program.extensions.networks);
  check_before_training(program, settings);
  const Environment& environment = find_environment(settings.env, program.catalog);

  Progress progress;
  std::optional<double> first;
  RunOptions options = program.run_options(settings);
  options.out = resuming ? flags.resume : flags.out;
  options.resume = resuming;
  options.checkpoint_seconds = flags.checkpoint_seconds;
  options.on_update = [&](Trainer& trainer) {
    if (trainer.updates() == 1 && folded(flags.request.preset) == "tutorial") {
      first = first_log_prob(trainer);
    }
    progress.show(trainer);
    return !stop_was_asked();
  };
  catch_interrupts();
  const Summary summary = train(environment, settings, options);

  if (summary.was_interrupted) {
    fmt::print(stderr, "\nStopped and saved after {} steps. To go on:\n  {}\n",
               readable(summary.steps),
               shell_command({program.words[0], "train", "--resume", summary.out.string()}));
    return interrupted;
  }
  if (!summary.failure.empty()) {
    const char* hint =
        summary.gradient_steps > 0 ? "If its weights grew too large, lower --lr. " : "";
    throw Failure(
        fmt::format("{}\n{}The logs are in {}", summary.failure, hint, summary.out.string()));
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
