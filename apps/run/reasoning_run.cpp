#include "apps/run/reasoning_run.hpp"

#include "apps/run/history.hpp"
#include "apps/run/run_folder.hpp"
#include "base/moments.hpp"
#include "base/parallel.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

// In quotes, a reply of digits is no number, and its spaces show.
std::string in_quotes(const std::string& text) { return '"' + text + '"'; }

const char* verdict_on(const Reply& reply) { return reply.is_right ? "right" : "wrong"; }

// How the models from before and after GRPO do on the same prompts.
void add_exams(Page& page, const Exam& before, const Exam& after) {
  Table figures{{{"on " + counted(after.replies.size(), "fresh prompt"), "before GRPO", "after"}}};
  const auto add = [&](const char* name, double Exam::*figure) {
    figures.rows.push_back(
        {name, fmt::format("{:.3f}", before.*figure), fmt::format("{:.3f}", after.*figure)});
  };
  add("accuracy", &Exam::accuracy);
  add("reward", &Exam::reward);
  add("reply length", &Exam::reply_length);
  Table samples{{{"prompt", "before GRPO", "it was", "after", "it is"}}};
  for (std::size_t i = 0; i < std::min<std::size_t>(8, after.replies.size()); ++i) {
    const Reply &first = before.replies[i], &last = after.replies[i];
    samples.rows.push_back({in_quotes(first.prompt), in_quotes(first.text), verdict_on(first),
                            in_quotes(last.text), verdict_on(last)});
  }
  page.heading("Before and after");
  page.table(figures);
  page.paragraph("The first of those prompts, with one sampled reply to each:");
  page.table(samples);
}

// As GRPO's first step could have met it. A group whose rewards are all equal shows nothing, so a
// few are tried.
std::vector<Reply> telling_group(const Reasoner& reasoner) {
  Random random(reasoner.settings.seed);
  std::vector<Reply> group;
  for (int tries = 0; tries < 10; ++tries) {
    group =
        sample_groups(reasoner.start, reasoner.task, 1, reasoner.settings.advantages.size, random);
    const auto [lowest, highest] = std::ranges::minmax_element(group, {}, &Reply::reward);
    if (lowest->reward < highest->reward) break;
  }
  assign_advantages(group, reasoner.settings.advantages);
  return group;
}

void add_group(Page& page, const std::vector<Reply>& group) {
  const auto shown = std::span(group).first(std::min<std::size_t>(group.size(), 64));
  page.heading("One group");
  page.paragraph(fmt::format(
      "The starting model's replies to the prompt {}{}. A step of GRPO makes every token of a "
      "reply more likely if the reply's advantage is positive, and less likely if it is negative.",
      in_quotes(group[0].prompt),
      shown.size() < group.size() ? fmt::format(", the first {} of them", shown.size()) : ""));
  Table table{{{"reply", "it is", "reward", "advantage"}}};
  for (const Reply& reply : shown) {
    table.rows.push_back({in_quotes(reply.text), verdict_on(reply), readable(reply.reward),
                          fmt::format("{:.3f}", reply.advantage)});
  }
  page.table(table);
}

// With what the shapes do not tell a reader of the file.
void save_model(LanguageModel& model, const Reasoner& reasoner, const Path& path) {
  TensorFile file = state_dict(model);
  file.metadata["task"] = reasoner.settings.task_name;
  file.metadata["alphabet"] = reasoner.task.spec().alphabet;
  file.metadata["heads"] = std::to_string(model.sizes().heads);
  write_file(path, file.serialize());
}

void summarize(const Exam& before, const Exam& after, Summary& summary) {
  const int count = static_cast<int>(after.replies.size());
  const Moments rewards = moments_of(count, [&](int i) { return after.replies[i].reward; });
  summary.sampled = Evaluation{count, after.reward, rewards.standard_deviation()};
  summary.acting = Acting::sample;
  summary.accuracy = {before.accuracy, after.accuracy};
  summary.metrics = {{"accuracy", after.accuracy}, {"reply_length", after.reply_length}};
}

Summary reason_in_folder(Reasoner& reasoner, const RunOptions& options,
                         const OnReasoningStep& on_step) {
  const ReasoningSettings& settings = reasoner.settings;
  const auto progress = [&] {
    const std::int64_t steps = reasoner.grpo_steps();
    return Progress{steps, steps * settings.prompts * settings.advantages.size, steps,
                    reasoner.imitation_steps() + steps * settings.epochs, reasoner.progress()};
  };
  Exam before{}, after{};
  std::vector<Reply> group;  // These stay empty until the run is over.
  const auto add_results = [&](Page& page, const Summary& summary, const History& grpo) {
    if (summary.accuracy) {
      page.banner(Page::Tone::plain, "Finished.",
                  fmt::format("GRPO took the accuracy from {:.3f} to {:.3f}.", before.accuracy,
                              after.accuracy));
    }
    page.paragraph(reasoner.task.spec().description);
    if (summary.accuracy) add_exams(page, before, after);
    add_history(page, grpo, std::nullopt, true);
    if (summary.accuracy) add_group(page, group);
    History imitation;
    imitation.read(summary.out / "imitation.csv");
    if (const History::Column* loss = imitation.find("loss")) {
      page.heading("Imitation, which came first");
      page.chart("imitation", LineChart{"The loss on the examples",
                                        "imitation steps",
                                        "-log probability of a reply",
                                        {loss->curve}});
    }
  };
  RunFolder folder(
      {"reason", "reason-" + settings.task_name, "A tiny GPT learns the task " + settings.task_name,
       fields_of(settings), origin_of_program(), progress,
       [&](Archive& state) { reasoner.visit(state); }, add_results},
      options);
  Log& imitation = folder.add_log("imitation.csv", {"step", "loss"});
  Log& episodes = folder.add_log("episodes.csv", {"episode", "step", "return", "length"});
  Log& updates = folder.add_log("updates.csv", {"update", "step"});
  const auto respell = [&](const Choices& stored) {
    return fields_of(reasoning_settings(stored, settings.tasks)).choices();
  };
  const auto examine = [&] {
    before = reasoner.examine(reasoner.start);
    after = reasoner.examine(reasoner.model);
    group = telling_group(reasoner);
    Page page("");
    page.paragraph(reasoner.task.spec().description);
    add_exams(page, before, after);
    return page.take_text();
  };
  if (!folder.open(respell)) {
    Summary stored = Summary::read(options.out);
    stored.text = examine();
    return stored;
  }

  const auto update = [&] {
    Metrics metrics;
    if (reasoner.is_imitating()) {
      folder.guarded("imitation", [&] { metrics = reasoner.imitate(); });
      imitation.add({1.0 * reasoner.imitation_steps(), metrics["loss"]});
    } else {
      double number = progress().episodes;
      folder.guarded("GRPO", [&] { metrics = reasoner.grpo_step(); });
      const double step = reasoner.grpo_steps();
      for (const Reply& reply : reasoner.replies()) {
        episodes.add({++number, step, reply.reward, 1.0 * reply.text.size()});
      }
      updates.add({step, step}, metrics);
    }
    if (on_step) on_step(reasoner, metrics);
    return true;
  };
  try {
    folder.repeat(update, [&] {
      save_model(reasoner.model, reasoner, folder / "model.safetensors");
      if (reasoner.is_imitating()) return;
      save_model(reasoner.start, reasoner, folder / "start.safetensors");
    });
    if (!folder.summary.was_interrupted) {
      folder.guarded("the evaluation", [&] { folder.summary.text = examine(); });
      summarize(before, after, folder.summary);
    }
  } catch (const Divergence& divergence) {
    folder.summary.failure = divergence.what();
  }
  return folder.close();
}

}  // namespace

Summary reason(const ReasoningSettings& settings, const RunOptions& options,
               const OnReasoningStep& on_step) {
  Summary summary;
  with_threads(settings.threads, [&] {
    Reasoner reasoner(settings);
    summary = reason_in_folder(reasoner, options, on_step);
  });
  return summary;
}

}  // namespace tapewalk
