#include "apps/run/reasoning_run.hpp"

#include "apps/run/folder_run.hpp"
#include "base/moments.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "nn/weights.hpp"

namespace tapewalk {
namespace {

using OnStep = std::function<void(const Reasoner&, const Metrics&)>;

class ReasonerRun : public FolderRun {
 public:
  ReasonerRun(Reasoner& reasoner, const RunOptions& options, OnStep on_step)
      : FolderRun("reason-" + reasoner.settings.task_name, options, choices_of(reasoner.settings),
                  config_json(fields_of(reasoner.settings))),
        reasoner_(reasoner),
        on_step_(std::move(on_step)) {
    report_.title = "A tiny GPT learns the task " + reasoner.settings.task_name;
    report_.settings = settings_table(fields_of(reasoner.settings));
    if (!options.program.empty()) {
      std::vector<std::string> words = flags_of(choices_of(reasoner.settings));
      words.insert(words.begin(), {options.program, "reason"});
      report_.command = shell_command(words);
      report_.command_to_go_on =
          shell_command({options.program, "reason", "--resume", absolute(folder_.path()).string()});
    }
    report_.add_results = [this](Page& page) {
      add_reasoning(page, reasoner_.task.spec(), outcome_.results, report_.history,
                    read_columns(folder_ / "imitation.csv"));
    };
  }

  ReasoningOutcome outcome() {
    outcome_.summary = work();
    return outcome_;
  }

  void visit(Archive& state) override { reasoner_.visit(state); }

 private:
  Standing standing() const override {
    const std::int64_t steps = reasoner_.grpo_steps();
    return {steps, reasoner_.imitation_steps() + steps * reasoner_.settings.epochs,
            fraction_done(reasoner_), reasoner_.is_done()};
  }

  std::string how_far() const override {
    return counted(reasoner_.is_imitating() ? reasoner_.imitation_steps() : reasoner_.grpo_steps(),
                   "step");
  }

  Choices choices_in(const Path& config) const override {
    return choices_of(
        resolve_reasoning({{.config = config.string()}}, reasoner_.settings.tasks)[0]);
  }

  std::vector<Log*> logs() override { return {&imitation_, &episodes_, &updates_}; }

  void blaming_the_task(const char* what, const std::function<void()>& work) {
    guarded(what, [&] {
      try {
        work();
      } catch (const TaskError&) {
        outcome_.is_task_at_fault = true;
        throw;
      }
    });
  }

  bool update() override {
    Metrics metrics;
    if (reasoner_.is_imitating()) {
      blaming_the_task("imitation", [&] { metrics = reasoner_.imitate(); });
      imitation_.add({1.0 * reasoner_.imitation_steps(), metrics["loss"]});
    } else {
      blaming_the_task("GRPO", [&] { metrics = reasoner_.grpo_step(); });
      log_grpo_step(metrics);
    }
    if (on_step_) on_step_(reasoner_, metrics);
    return true;
  }

  void log_grpo_step(const Metrics& metrics) {
    const double step = reasoner_.grpo_steps();
    double number = (step - 1) * reasoner_.replies().size();
    for (const Reply& reply : reasoner_.replies()) {
      episodes_.add({++number, step, reply.reward, 1.0 * reply.text.size()});
    }
    std::vector<Log::Cell> cells;
    metrics.for_each([&](const std::string& name, double value) {
      cells.push_back({name, value});
    });
    updates_.add({step, step}, cells);
  }

  void save_weights() override {
    save_model(reasoner_.model, "model.safetensors");
    if (!reasoner_.is_imitating()) save_model(reasoner_.start, "start.safetensors");
  }

  // With what the shapes do not tell a reader of the file.
  void save_model(LanguageModel& model, const std::string& name) const {
    TensorFile file = state_dict(model);
    file.metadata["task"] = reasoner_.settings.task_name;
    file.metadata["alphabet"] = reasoner_.task.spec().alphabet;
    file.metadata["heads"] = std::to_string(model.sizes().heads);
    write_file(folder_ / name, file.serialize());
  }

  void evaluate() override {
    blaming_the_task("the evaluation", [&] { outcome_.results = ReasoningResults::of(reasoner_); });
    const Exam& after = outcome_.results->after;
    const int count = static_cast<int>(after.replies.size());
    const Moments rewards = moments_of(count, [&](int i) { return after.replies[i].reward; });
    summary_.sampled = Evaluation{count, after.reward, rewards.standard_deviation()};
    summary_.accuracy = {outcome_.results->before.accuracy, after.accuracy};
    summary_.metrics = {{"accuracy", after.accuracy}, {"reply_length", after.reply_length}};
  }

  Reasoner& reasoner_;
  OnStep on_step_;
  ReasoningOutcome outcome_{};
  Log imitation_{folder_ / "imitation.csv", {"step", "loss"}};
  Log episodes_{folder_ / "episodes.csv", {"episode", "step", "return", "length"}};
  Log updates_{folder_ / "updates.csv", {"update", "step"}};
};

// Why a setting that a source gives does nothing in this run. Empty if it does something.
std::string complaint_about(const std::string& name, int source, Fields& fields,
                            const std::vector<KnownSetting>& known) {
  const std::string given = fields.name_in(source, name);
  if (fields.contains(name)) {
    const std::string& why = fields[name].no_effect;
    return why.empty() ? "" : fmt::format("{} has no effect on this run: {}", given, why);
  }
  std::vector<std::string> names;
  for (const auto& [field, owners] : known) {
    if (field.name == name) {
      return fmt::format("{} has no effect on this run: it needs {}", given, join(owners, " or "));
    }
    names.push_back(field.name);
  }
  fail("{} is no setting of `reason`. There are: {}", given, join(names));
}

}  // namespace

std::vector<KnownSetting> known_reasoning_settings(const std::vector<TokenTaskKind>& own) {
  std::vector<TokenTaskKind> tasks = built_in_tasks();
  tasks.insert(tasks.begin(), own.begin(), own.end());
  std::vector<KnownSetting> known;
  for (const TokenTaskKind& kind : tasks) {
    Fields its_own;
    kind.make()->visit(its_own);
    const Fields all = fields_of({.tasks = tasks, .task_name = kind.name});
    for (const Field& field : all.list()) {
      auto found = std::ranges::find(known, field.name, [](auto& each) { return each.field.name; });
      if (found == known.end()) found = known.insert(found, {field});
      if (its_own.contains(field.name)) found->owners.push_back("--task " + kind.name);
    }
  }
  return known;
}

std::vector<ReasoningSettings> resolve_reasoning(const std::vector<Request>& requests,
                                                 const std::vector<TokenTaskKind>& own) {
  const std::vector<KnownSetting> known = known_reasoning_settings(own);
  std::vector<ReasoningSettings> all;
  std::map<std::string, std::string> standing;
  for (const Request& request : requests) {
    require(request.preset.empty(), "--preset is for environments, not for a task of `reason`");
    const Choices stored = request.config.empty() ? Choices() : read_choices(request.config);
    Fields fields({{stored, request.config}, {request.flags}});
    require(!stored.contains("env"), "{} holds the settings of a run of `train`", request.config);
    all.push_back(read_reasoning_settings(fields, own));
    // A file is not at fault for a setting that a flag has taken out of use.
    for (const auto& choice : stored) complaint_about(choice.first, 0, fields, known);
    for (const auto& [name, value] : request.flags) {
      const std::string complaint = complaint_about(name, 1, fields, known);
      if (!standing.contains(name) || complaint.empty()) standing[name] = complaint;
    }
  }
  for (const auto& [name, complaint] : standing) require(complaint.empty(), "{}", complaint);
  return all;
}

double fraction_done(const Reasoner& reasoner) {
  const ReasoningSettings& settings = reasoner.settings;
  const auto replies = [&](double imitation_steps, double grpo_steps) {
    return imitation_steps * settings.batch +
           grpo_steps * settings.prompts * settings.advantages.size * settings.epochs;
  };
  if (reasoner.is_done()) return 1;
  return replies(reasoner.imitation_steps(), reasoner.grpo_steps()) /
         replies(settings.imitation_steps, settings.grpo_steps);
}

ReasoningOutcome reason(const ReasoningSettings& settings, const RunOptions& options,
                        const OnStep& on_step) {
  ReasoningOutcome outcome{};
  with_threads(settings.threads, [&] {
    Reasoner reasoner(settings);
    outcome = ReasonerRun(reasoner, options, on_step).outcome();
  });
  return outcome;
}

}  // namespace tapewalk
