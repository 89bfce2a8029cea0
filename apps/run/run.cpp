#include "apps/run/run.hpp"

#include <cmath>

#include "apps/run/config.hpp"
#include "apps/run/evaluations.hpp"
#include "apps/run/history.hpp"
#include "apps/run/migrations.hpp"
#include "base/parallel.hpp"
#include "rl/training/storage/policy_file.hpp"

namespace tapewalk {
namespace {

// A run without an evaluation is judged by its last training episodes.
void add_verdict(Page& page, const Summary& summary) {
  if (!summary.solved_at) {
    return page.banner(Page::Tone::plain, "Finished.",
                       "This task has no reward threshold that counts as solving it.");
  }
  const double result = summary.scored() ? summary.score() : summary.recent_return;
  std::string text = fmt::format("The reward threshold is {}", readable(*summary.solved_at));
  if (!std::isnan(result)) {
    text += fmt::format(", and the {} {}",
                        summary.scored() ? "last policy scores" : "last episodes have a mean of",
                        readable(result));
  }
  text += fmt::format(". The mean of 20 training episodes {}.",
                      summary.steps_to_solve
                          ? "first reached it after " + counted(*summary.steps_to_solve, "step")
                          : "never reached it");
  const bool is_solved = result >= *summary.solved_at;
  page.banner(is_solved ? Page::Tone::good : Page::Tone::bad, is_solved ? "Solved." : "Not solved.",
              text);
}

void add_figures(Page& page, const Summary& summary) {
  Glossary figures;
  const auto add = [&](const std::string& label, double value) {
    figures.emplace_back(label, readable(value));
  };
  if (summary.evaluation) add("With the most likely action", summary.evaluation->mean);
  if (summary.sampled) add("With sampled actions", summary.sampled->mean);
  const bool was_better = summary.best && summary.best->step < summary.steps;
  if (was_better) {
    add("Best policy, from step " + readable(summary.best->step), summary.best->score);
  }
  for (const auto& [name, value] : summary.metrics) add(name, value);
  const double recent = std::min<double>(summary.episodes, History::recent_rows);
  if (recent > 0) add("Last " + counted(recent, "training episode"), summary.recent_return);
  if (!std::isnan(summary.mean_gradient_norm)) {
    add("Mean gradient norm", summary.mean_gradient_norm);
  }
  add("Steps", summary.steps);
  add("Episodes", summary.episodes);
  add("Gradient steps", summary.gradient_steps);
  page.highlights(figures);
  if (!summary.scored()) return;
  page.paragraph(fmt::format(
      "The run's score is {}: the last policy's mean return on {} with {}, with a standard "
      "deviation of {}. That way of acting was chosen on other episodes.{}",
      readable(summary.score()), counted(summary.scored()->episodes, "fresh episode"),
      name_of(summary.acting), readable(summary.scored()->standard_deviation),
      was_better
          ? " An earlier policy clearly beat the last one there, and is kept as best.safetensors."
          : ""));
}

// The policy before training and now, the latter played in the way that gave it its score.
void add_replays(Page& page, const Summary& summary, Trainer& trainer, const RunOptions& options) {
  const Environment& environment = trainer.environment();
  const Settings& settings = trainer.settings();
  const Random random = stream_for(Purpose::evaluation, settings.seed);
  Scene scene = options.scene.value_or(scene_of(environment.spec().name));
  add_own_camera(scene, environment);
  const auto add = [&](const char* title, const Policy& policy, Acting acting) {
    page.replay(fmt::format("{}, {}", title,
                            acting == Acting::sample ? "sampling its actions"
                                                     : "taking the most likely action"),
                record_replay(environment, policy, scene, acting, random));
  };
  page.heading("Before and after");
  page.paragraph(scene.goal);
  try {
    if (settings.from.empty()) {
      add("Before training", make_policy(environment.spec(), settings, options.networks),
          Acting::sample);
    } else {
      const Path start = summary.out / "start.safetensors";
      add("The policy it started from",
          load_policy_for(environment, start, settings, options.networks), Acting::sample);
    }
    add("After training", trainer.policy(), summary.acting);
  } catch (const std::exception& problem) {
    page.paragraph(fmt::format("The policy cannot be replayed: {}", problem.what()));
  }
}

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

  const auto today = [&](Choices stored) {
    upgrade_images(stored, spec);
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

std::string results_text(const Summary& summary) {
  Page page("");
  add_figures(page, summary);
  if (summary.solved_at) add_verdict(page, summary);
  return page.take_text();
}

}  // namespace tapewalk
