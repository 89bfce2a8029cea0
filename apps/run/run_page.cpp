#include "apps/run/run_page.hpp"

#include <cmath>

#include "apps/run/config.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

void add_replays(Page& page, Trainer& trainer, const RunOptions& options) {
  const Environment& environment = trainer.environment();
  const Drawing drawing = options.drawing ? options.drawing : drawing_of(environment.spec().name);
  const Random random = stream_for(Purpose::evaluation, trainer.settings().seed);
  const Policy untrained = make_policy(environment.spec(), trainer.settings(), options.networks);
  page.heading("Before and after");
  try {
    const Replay after =
        record_replay(environment, trainer.policy(), drawing, Acting::most_likely, random);
    page.replay("Before training, sampling its actions",
                record_replay(environment, untrained, drawing, Acting::sample, random));
    page.replay("After training, taking the most likely action", after);
  } catch (const Error& error) {
    page.paragraph(fmt::format("The policy cannot be replayed: {}", error.what()));
  }
}

}  // namespace

void add_log_charts(Page& page,
                    const std::function<std::vector<Curve>(const std::string&)>& curves_of) {
  struct Quantity {
    const char *column, *title, *label;
  };
  for (const auto& [column, title, label] :
       {Quantity{"return", "Return of the training episodes", "return"},
        Quantity{"entropy", "Entropy of the policy", "entropy, nats"},
        Quantity{"gradient_norm", "Size of the policy's gradient", "norm, before clipping"},
        Quantity{"explained_variance", "How well the critic predicts", "explained variance"},
        Quantity{"kl", "How far each update moves the policy", "KL divergence, nats"}}) {
    std::vector<Curve> curves = curves_of(column);
    if (std::ranges::all_of(curves, [](const Curve& curve) { return curve.x.empty(); })) continue;
    // Far below zero, only the sign is of interest.
    if (std::string(column) == "explained_variance") {
      for (Curve& curve : curves) {
        for (Sample* part : {&curve.y, &curve.low, &curve.high}) {
          for (double& value : *part) value = std::max(value, -1.0);
        }
      }
    }
    page.chart(column, LineChart{title, "environment steps", label, curves}.to_svg());
  }
}

Page run_page(Trainer& trainer, const Summary& summary, const History& history,
              const RunOptions& options) {
  const Settings& settings = trainer.settings();
  const std::array names{"REINFORCE", "A2C", "PPO"};
  Page page(fmt::format("{} on {}", names.at(static_cast<int>(settings.algo)), settings.env));
  page.highlights({{fmt::format("Evaluation, {} episodes", settings.eval_episodes),
                    summary.evaluation ? readable(summary.evaluation->mean) : "none"},
                   {"Last 20 training episodes",
                    std::isnan(summary.recent_return) ? "none" : readable(summary.recent_return)},
                   {"Steps", readable(summary.steps)},
                   {"Episodes", readable(summary.episodes)},
                   {"Gradient steps", readable(summary.gradient_steps)}});
  if (summary.failure.empty()) {
    add_replays(page, trainer, options);
  } else {
    page.heading("This run diverged");
    page.paragraph(summary.failure);
  }

  page.heading("Learning");
  page.paragraph(
      "Each point is the mean over a stretch of the run, and the band is one standard deviation "
      "within it. This is one seed: another can go quite differently.");
  add_log_charts(page,
                 [&](const std::string& column) { return std::vector{history.curves.at(column)}; });

  const Choices choices = choices_of(settings);
  std::vector<std::string> words = flags_of(choices);
  words.insert(words.begin(), {options.program, "train"});
  page.heading("To run it again");
  page.command(shell_command(words));
  Table table{{{"Setting", "Value", "Meaning"}}};
  for (const Field& each : fields()) {
    if (choices.contains(each.name)) {
      table.rows.push_back({each.name, choices.at(each.name), each.help});
    }
  }
  page.table(table);
  return page;
}

}  // namespace tapewalk
