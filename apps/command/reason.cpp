#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "apps/run/reasoning_run.hpp"
#include "apps/run/timing.hpp"

namespace tapewalk {
namespace {

// On a terminal a bar, and anywhere else a plain line for each tenth of the work.
class ReasoningProgress {
 public:
  void announce(const Path& folder) {
    screen_.say("To watch it in a browser: " + (folder / "report.html").string());
  }

  void show(const Reasoner& reasoner, const Metrics& metrics) {
    const double fraction = fraction_done(reasoner);
    const int tenths = static_cast<int>(10 * fraction);
    const bool is_due =
        screen_.is_terminal() ? screen_.is_due() || fraction == 1 : tenths > tenths_shown_;
    tenths_shown_ = tenths;
    time_left_.start_at(fraction);
    if (!is_due) return;
    const std::string status = reasoner.grpo_steps() == 0
                                   ? fmt::format("imitation step {}, loss {:.3f}",
                                                 reasoner.imitation_steps(), metrics["loss"])
                                   : fmt::format("GRPO step {}, accuracy {:.2f}",
                                                 reasoner.grpo_steps(), metrics["accuracy"]);
    screen_.draw({fmt::format(
        "{}  {}{}",
        screen_.is_terminal() ? progress_bar(fraction) : fmt::format("{:3}%", 10 * tenths), status,
        time_left_.text(fraction))});
  }

 private:
  Screen screen_{stderr};
  TimeLeft time_left_;
  int tenths_shown_ = 0;
};

void print_results(const ReasoningSettings& settings, const ReasoningResults& results,
                   const Summary& summary) {
  fmt::print("{}\n\n{}\n{}\n", wrapped_text(settings.task->spec().description),
             results.samples().to_text(), results.figures().to_text());
  fmt::print("{} of imitation and {} of GRPO; this call trained for {:.2f} s\n",
             counted(settings.imitation_steps, "step"), readable(summary.steps), summary.seconds);
  fmt::print("Files: {} (open report.html in a browser)\n", summary.out.string());
}

}  // namespace

Status reason_command(const Program& program, const TrainFlags& flags) {
  RunOptions options{.program = program.path()};
  flags.apply_to(options);
  const Request request = flags.resume.empty() ? flags.request : flags.request_to_resume("");
  const ReasoningSettings settings = resolve_reasoning({request}, program.extensions.tasks)[0];

  ReasoningProgress progress;
  options.on_start = [&](const Path& folder) { progress.announce(folder); };
  catch_interrupts();
  const ReasoningOutcome outcome = reason(
      settings, options,
      [&](const Reasoner& reasoner, const Metrics& metrics) { progress.show(reasoner, metrics); });

  const Summary& summary = outcome.summary;
  if (summary.was_interrupted) {
    fmt::print(stderr, "\nStopped and saved. To go on:\n  {}\n",
               shell_command({options.program, "reason", "--resume", summary.out.string()}));
    return interrupted;
  }
  if (!outcome.results) {
    const std::string message =
        fmt::format("{}\nThe logs are in {}", summary.failure, summary.out.string());
    require(!outcome.is_task_at_fault, "{}", message);
    throw Failure(message);
  }
  if (flags.json) {
    fmt::print("{}\n", summary.to_json());
  } else {
    print_results(settings, *outcome.results, summary);
  }
  return succeeded;
}

}  // namespace tapewalk
