#include "apps/run/run_page.hpp"

#include <cmath>

#include "apps/run/history.hpp"
#include "rl/training/storage/policy_file.hpp"

namespace tapewalk {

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
  if (!std::isnan(summary.mean_gradient_norm))
    add("Mean gradient norm", summary.mean_gradient_norm);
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

}  // namespace tapewalk
