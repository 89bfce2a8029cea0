#include "apps/run/run.hpp"

#include "apps/run/config.hpp"
#include "apps/run/evaluations.hpp"
#include "apps/run/log_charts.hpp"
#include "apps/run/migrations.hpp"
#include "apps/run/run_page.hpp"
#include "base/parallel.hpp"
#include "rl/training/storage/policy_file.hpp"

namespace tapewalk {
namespace {

void log_episodes(const Trainer& trainer, Log& log) {
  double number = trainer.episodes() - std::ssize(trainer.batch().finished);
  Metrics own;
  for (const Episode& episode : trainer.batch().finished) {
    own.clear();
    for (std::size_t i = 0; i < episode.metrics.size(); ++i) {
      own.add(trainer.environment().spec().metrics[i], episode.metrics[i]);
    }
    for (const auto& [name, value] : episode.info) own.add(name, value);
    log.add({++number, 1.0 * episode.step, episode.total_reward, 1.0 * episode.length}, own);
  }
}

Summary train_in_folder(Trainer& trainer, Trainer::Start start, const RunOptions& options) {
  const Settings& settings = trainer.settings();
  const EnvironmentSpec& spec = trainer.environment().spec();
  std::optional<Evaluations> evaluations;
  const auto progress = [&] {
    return Progress{trainer.steps(), trainer.episodes(), trainer.updates(),
                    trainer.gradient_steps(), trainer.progress()};
  };
  const auto visit = [&](Archive& state) {
    trainer.visit(state);
    evaluations->visit(state);
  };
  bool is_finished = false;
  const auto add_results = [&](Page& page, const Summary& summary, const History& history) {
    if (is_finished) add_verdict(page, summary);
    add_figures(page, summary);
    if (!summary.eval_warning.empty()) page.banner(Page::Tone::bad, "", summary.eval_warning);
    if (is_finished) add_replays(page, summary, trainer, options);
    add_history(page, history, spec.solved_at, false);
  };
  RunFolder folder({"train", fmt::format("{}-{}", spec.name, settings.algo.name),
                    fmt::format("{} on {}", settings.algo.title, settings.env), Plan(settings),
                    origin_of(trainer, options.networks, start), progress, visit, add_results},
                   options);
  Log& episodes = folder.add_log("episodes.csv", {"episode", "step", "return", "length"});
  Log& updates = folder.add_log("updates.csv", {"update", "step"});
  evaluations.emplace(trainer, folder, options.should_stop);
  Summary& summary = folder.summary;
  summary.solved_at = spec.solved_at;

  const auto today = [&](const Choices& stored) {
    return upgraded_settings(stored, settings.parts);
  };
  if (!folder.open(today)) return Summary::read(options.out);
  if (trainer.episodes_lost() > 0) {
    fmt::print(stderr,
               "{} did not repeat {} from the same seed and actions, so the run goes on with "
               "fresh ones, and will differ from an unbroken run.\n",
               settings.env, counted(trainer.episodes_lost(), "unfinished episode"));
  }
  if (start == Trainer::Start::afresh && !settings.from.empty()) {  // That file may change, or go.
    save_policy(trainer.policy(), spec, folder / "start.safetensors");
  }

  const auto update = [&] {
    if (!evaluations->evaluate_if_due()) return false;
    const Metrics* metrics = nullptr;
    folder.guarded("training", [&] { metrics = &trainer.update(); });
    log_episodes(trainer, episodes);
    updates.add({1.0 * trainer.updates(), 1.0 * trainer.steps()}, *metrics);
    evaluations->note_update();
    return !options.on_update || options.on_update(trainer);
  };
  try {
    folder.repeat(update, [&] {
      save_policy(trainer.policy(), spec, folder / "policy.safetensors");
      evaluations->save_best_so_far();
    });
    if (!summary.was_interrupted) evaluations->conclude();
  } catch (const Divergence& divergence) {
    summary.failure = divergence.what();
    evaluations->save_best_so_far();
  }
  is_finished = !summary.was_interrupted && summary.failure.empty();
  return folder.close();
}

}  // namespace

Summary train(const Environment& environment, const Settings& settings, const RunOptions& options) {
  const bool has_checkpoint = options.resume && exists(options.out / "checkpoint.safetensors");
  const auto start = has_checkpoint ? Trainer::Start::from_a_checkpoint : Trainer::Start::afresh;
  Summary summary;
  with_threads(settings.threads, [&] {
    Trainer trainer(environment, settings, options.networks, start);
    summary = train_in_folder(trainer, start, options);
  });
  return summary;
}

}  // namespace tapewalk
