#include "apps/run/run.hpp"

#include <chrono>

#include "apps/run/config.hpp"
#include "apps/run/folder.hpp"
#include "apps/run/logs.hpp"
#include "apps/run/run_page.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "nn/weights.hpp"
#include "rl/checkpoint.hpp"
#include "rl/fields.hpp"
#include "rl/policy_file.hpp"

namespace tapewalk {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Returns how much of the logs the checkpoint covers. A run killed before its first starts again.
Logs::Lengths restore_run(Trainer& trainer, const OutputFolder& folder) {
  require(choices_of(read_config(folder / "config.json")) == choices_of(trainer.settings()),
          "{} holds a run with other settings", folder.path().string());
  folder.remove_drafts();
  const Path path = folder / "checkpoint.safetensors";
  if (!exists(path)) {
    require(!exists(folder / "summary.json"), "the run in {} is over and has no checkpoint",
            folder.path().string());
    return {};
  }
  const TensorFile file = read_tensor_file(path);
  return with_context(path.string(), [&] {
    Checkpoint::Notes notes = Checkpoint::restore(trainer, file);
    for (const auto& [name, value] : choices_of(trainer.settings())) {
      const auto stored = notes.find("setting." + name);
      require(stored == notes.end() || stored->second == value,
              "config.json has been changed since it was saved: {} is now {}", name, value);
    }
    return Logs::Lengths{parse_whole_number(notes["episodes_csv_bytes"], 0, 1e18),
                         parse_whole_number(notes["updates_csv_bytes"], 0, 1e18)};
  });
}

// The logs reach the disk first, so that a checkpoint never speaks of rows that are not there.
void save_run(Trainer& trainer, Logs& logs, const OutputFolder& folder) {
  const Logs::Lengths lengths = logs.sync();
  Checkpoint::Notes notes{{"episodes_csv_bytes", std::to_string(lengths.episodes)},
                          {"updates_csv_bytes", std::to_string(lengths.updates)}};
  for (const auto& [name, value] : choices_of(trainer.settings())) notes["setting." + name] = value;
  write_file(folder / "checkpoint.safetensors", Checkpoint::of(trainer, notes).serialize(),
             Durable::yes);
  save_policy(trainer.policy(), trainer.environment().spec(), folder / "policy.safetensors");
}

void train_and_evaluate(Trainer& trainer, Logs& logs, const OutputFolder& folder,
                        const RunOptions& options, Summary& summary) {
  const std::int64_t first_step = trainer.steps();
  const Clock::time_point start = Clock::now();
  Clock::time_point saved = start;
  while (!trainer.is_done() && !summary.was_interrupted) {
    if (seconds_since(saved) >= options.checkpoint_seconds) {
      save_run(trainer, logs, folder);
      saved = Clock::now();
    }
    logs.add(trainer, trainer.update());
    if (options.on_update) {
      summary.was_interrupted = !options.on_update(trainer) && !trainer.is_done();
    }
  }
  save_run(trainer, logs, folder);
  summary.seconds = seconds_since(start);
  summary.steps_per_second = (trainer.steps() - first_step) / summary.seconds;
  if (trainer.is_done() && trainer.settings().eval_episodes > 0) {
    summary.evaluation = trainer.evaluate();
  }
}

}  // namespace

Summary train(const Environment& environment, const Settings& settings, const RunOptions& options) {
  Trainer trainer(environment, settings, options.networks);
  const std::string name =
      fmt::format("{}-{}", environment.spec().name, field("algo").get(settings));
  const OutputFolder folder =
      options.resume ? OutputFolder::reopen(options.out) : OutputFolder::create(options.out, name);
  if (!options.resume) {
    write_file(folder / "config.json", config_json(trainer.settings()), Durable::yes);
  }
  Logs logs(folder.path(), settings,
            options.resume ? restore_run(trainer, folder) : Logs::Lengths{});

  Summary summary{.out = folder.path()};
  try {
    with_threads(settings.threads,
                 [&] { train_and_evaluate(trainer, logs, folder, options, summary); });
  } catch (const Divergence& divergence) {
    summary.failure = divergence.what();
    logs.sync();
  }
  summary.steps = trainer.steps();
  summary.episodes = trainer.episodes();
  summary.gradient_steps = trainer.gradient_steps();
  if (summary.was_interrupted) return summary;

  const History history = read_history(folder.path(), summary.steps, environment.spec().solved_at);
  summary.recent_return = history.recent_return;
  summary.mean_gradient_norm = history.mean_gradient_norm;
  summary.steps_to_solve = history.steps_to_solve;
  summary.write();
  if (options.with_report) run_page(trainer, summary, history, options).write(folder.path());
  return summary;
}

}  // namespace tapewalk
