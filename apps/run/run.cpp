#include "apps/run/run.hpp"

#include <cmath>

#include "apps/run/config.hpp"
#include "apps/run/evaluations.hpp"
#include "apps/run/folder.hpp"
#include "apps/run/timing.hpp"
#include "apps/run/trainer_logs.hpp"
#include "apps/run/trainer_report.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "nn/weights.hpp"
#include "rl/storage/checkpoint.hpp"
#include "rl/storage/policy_file.hpp"

namespace tapewalk {
namespace {

Choices without_budget(Choices choices) {
  std::erase_if(choices, [](const auto& choice) { return is_budget(choice.first); });
  return choices;
}

// A Trainer at work in its folder.
class Run {
 public:
  Run(Trainer& trainer, const OutputFolder& folder, const RunOptions& options)
      : trainer_(trainer),
        folder_(folder),
        options_(options),
        logs_(folder.path()),
        report_(report_of(trainer, options, folder.path())) {
    if (Evaluations::are_wanted(trainer.settings())) evaluations_.emplace(trainer, folder.path());
    summary_.out = folder.path();
    summary_.solved_at = trainer.environment().spec().solved_at;
  }

  void begin();
  void resume();
  Summary work();

  // For a checkpoint.
  void visit(Archive& state) {
    trainer_.visit(state);
    if (evaluations_) evaluations_->visit(state);
  }

 private:
  std::vector<Log*> all_logs();
  void keep_start();
  void restore(const Path& checkpoint);
  void require_larger_budget(const Choices& before) const;
  void learn();
  void update();
  void evaluate();
  void save();
  void take_stock();
  void show_progress();
  bool should_stop() const { return options_.should_stop && options_.should_stop(); }

  // Whatever a user's environment or network throws in `work` ends this run, and only this run.
  template <class Work>
  decltype(auto) guarded(const char* what, const Work& work);

  Trainer& trainer_;
  const OutputFolder& folder_;
  const RunOptions& options_;
  TrainerLogs logs_;
  std::optional<Evaluations> evaluations_;
  RunReport report_;
  Summary& summary_ = report_.summary;
  TimeLeft time_left_;
};

template <class Work>
decltype(auto) Run::guarded(const char* what, const Work& work) {
  std::string cause = "something was thrown that is no std::exception";
  try {
    return work();
  } catch (const Divergence&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& problem) {
    cause = problem.what();
  } catch (...) {
  }
  throw Divergence(fmt::format("{} failed after {} steps: {}", what, trainer_.steps(), cause));
}

std::vector<Log*> Run::all_logs() {
  std::vector<Log*> logs{&logs_.episodes, &logs_.updates};
  if (evaluations_) logs.push_back(&evaluations_->log);
  return logs;
}

// The file that the run started from may change, or go.
void Run::keep_start() {
  if (trainer_.settings().from.empty()) return;
  save_policy(trainer_.policy(), trainer_.environment().spec(), folder_ / "start.safetensors");
}

void Run::begin() {
  write_file(folder_ / "config.json", config_json(trainer_.settings()), Durable::yes);
  for (Log* log : all_logs()) log->open();
  keep_start();
}

// Everything is checked before anything is changed. A run that was killed before its first
// checkpoint starts again.
void Run::resume() {
  const Choices before =
      choices_of(read_config(folder_ / "config.json", trainer_.settings().parts));
  const Choices now = choices_of(trainer_.settings());
  require(without_budget(before) == without_budget(now), "{} holds a run with other settings",
          folder_.path().string());
  const bool has_checkpoint = exists(folder_ / "checkpoint.safetensors");
  if (has_checkpoint) {
    restore(folder_ / "checkpoint.safetensors");
  } else if (exists(folder_ / "summary.json")) {
    require(!Summary::read(folder_.path()).failure.empty(),
            "the run in {} is over and has no checkpoint", folder_.path().string());
  }
  if (now != before) require_larger_budget(before);

  folder_.remove_drafts();
  if (!trainer_.is_done()) std::filesystem::remove(folder_ / "summary.json");
  if (now != before) {
    write_file(folder_ / "config.json", config_json(trainer_.settings()), Durable::yes);
  }
  for (Log* log : all_logs()) log->open();
  has_checkpoint ? save() : keep_start();  // The notes of Tapewalk 0.1 do not outlast a new column.
}

void Run::restore(const Path& checkpoint) {
  const TensorFile file = read_tensor_file(checkpoint);
  const Checkpoint::Notes notes =
      with_context(checkpoint.string(), [&] { return Checkpoint::restore(*this, file); });
  for (const auto& [name, value] : without_budget(choices_of(trainer_.settings()))) {
    const auto stored = notes.find("setting." + name);
    require(stored == notes.end() || stored->second == value,
            "{}: config.json has been changed since it was saved: {} is now {}",
            checkpoint.string(), name, value);
  }
  if (trainer_.episodes_lost() > 0) {
    fmt::print(stderr,
               "{} did not repeat {} from the same seed and actions, so the run goes on with fresh "
               "ones, and will differ from an unbroken run.\n",
               trainer_.settings().env, counted(trainer_.episodes_lost(), "unfinished episode"));
  }
  logs_.episodes.go_on_from(notes, trainer_.episodes());
  logs_.updates.go_on_from(notes, trainer_.updates());
  if (evaluations_) evaluations_->log.go_on_from(notes);
}

void Run::require_larger_budget(const Choices& before) const {
  for (const auto& [name, value] : choices_of(trainer_.settings())) {
    if (!is_budget(name)) continue;
    if (before.contains(name)) {
      require(to_number(value) > to_number(before.at(name)),
              "--{0} {1} is less than the run's budget of {2} {0}, which can only grow", name,
              value, before.at(name));
    }
    require(!trainer_.is_done(), "--{0} {1}: the run has already taken that many {0}", name, value);
  }
}

Summary Run::work() {
  try {
    show_progress();
    if (options_.on_start && !trainer_.is_done()) options_.on_start(folder_.path());
    learn();
    if (!summary_.was_interrupted && trainer_.settings().eval_episodes > 0) evaluate();
  } catch (const Divergence& divergence) {
    summary_.failure = divergence.what();
    if (evaluations_) evaluations_->save_best(folder_ / "best.safetensors");
  }
  if (summary_.was_interrupted && !options_.with_report) return summary_;

  take_stock();
  report_.progress.reset();
  if (options_.with_report) {
    if (!summary_.was_interrupted && summary_.failure.empty()) {
      add_replays(report_, trainer_, options_);
    }
    report_.page().write(folder_.path());
  }
  if (!summary_.was_interrupted) summary_.write();  // Last, since it says that the run is over.
  return summary_;
}

void Run::learn() {
  const std::int64_t first_step = trainer_.steps();
  const Stopwatch training;
  Stopwatch since_saved;
  Pacer pacer;
  while (!summary_.was_interrupted) {
    if (evaluations_ && evaluations_->is_due()) {
      summary_.was_interrupted =
          !guarded("an evaluation", [&] { return evaluations_->evaluate(options_.should_stop); });
    }
    if (trainer_.is_done() || summary_.was_interrupted) break;
    if (since_saved.seconds() >= options_.checkpoint_seconds) {
      save();
      since_saved = {};
    }
    pacer.if_due([&] { show_progress(); });
    update();
  }
  save();
  summary_.steps_trained = trainer_.steps() - first_step;
  summary_.seconds = training.seconds();
  summary_.steps_per_second = summary_.steps_trained / summary_.seconds;
}

void Run::update() {
  const auto learn_from_a_batch = [&]() -> const Metrics& { return trainer_.update(); };
  logs_.add(trainer_, guarded("training", learn_from_a_batch));
  if (evaluations_) evaluations_->note_update();
  const bool may_go_on = !options_.on_update || options_.on_update(trainer_);
  summary_.was_interrupted = (!may_go_on || should_stop()) && !trainer_.is_done();
}

void Run::evaluate() {
  const Settings& settings = trainer_.settings();
  const std::optional<Assessment> last = guarded("the evaluation", [&] {
    return assess(trainer_.environment(), trainer_.policy(), settings.eval_episodes,
                  stream_for(Purpose::evaluation, settings.seed), options_.should_stop);
  });
  if (last && evaluations_) {
    summary_.best = guarded("the evaluation",
                            [&] { return evaluations_->score_best(*last, options_.should_stop); });
  }
  summary_.was_interrupted = !last || (evaluations_ && !summary_.best);
  if (summary_.was_interrupted) return;
  last->better().metrics.for_each(
      [&](const std::string& name, double value) { summary_.metrics[name] = value; });
  summary_.evaluation = last->most_likely;
  summary_.sampled = last->sampled;
}

// The logs reach the disk first, so that a checkpoint never speaks of rows that are not there.
void Run::save() {
  Checkpoint::Notes notes;
  for (Log* log : all_logs()) log->sync(notes);
  for (const auto& [name, value] : choices_of(trainer_.settings())) {
    notes["setting." + name] = value;
  }
  write_file(folder_ / "checkpoint.safetensors", Checkpoint::of(*this, notes).serialize(),
             Durable::yes);
  save_policy(trainer_.policy(), trainer_.environment().spec(), folder_ / "policy.safetensors");
  if (evaluations_) evaluations_->save_best(folder_ / "best.safetensors");
}

void Run::take_stock() {
  for (Log* log : all_logs()) log->flush();
  const History& history = report_.history = read_history(folder_.path(), summary_.solved_at);
  const History::Column* norms = history.find("gradient_norm");
  summary_.steps = trainer_.steps();
  summary_.episodes = history.episodes;
  summary_.gradient_steps = trainer_.gradient_steps();
  summary_.recent_return = history.recent("return");
  summary_.mean_gradient_norm = norms == nullptr ? NAN : norms->mean;
  summary_.steps_to_solve = history.steps_to_solve;
}

void Run::show_progress() {
  if (!options_.with_report) return;
  take_stock();
  const double fraction = std::min(1.0, trainer_.progress());
  report_.progress = {fraction, time_left_.text(fraction)};
  try {
    report_.page().write(folder_.path());
  } catch (const Failure&) {
    return;  // The run is worth more than its page. If the disk is full, its logs will say so.
  }
}

}  // namespace

bool is_budget(const std::string& name) {
  return name == "steps" || name == "episodes" || name == "updates";
}

Summary train(const Environment& environment, const Settings& settings, const RunOptions& options) {
  const bool has_checkpoint = options.resume && exists(options.out / "checkpoint.safetensors");
  Summary summary;
  with_threads(settings.threads, [&] {
    Trainer trainer(environment, settings, options.networks,
                    has_checkpoint ? Trainer::Start::from_a_checkpoint : Trainer::Start::afresh);
    const std::string name = fmt::format("{}-{}", environment.spec().name, settings.algo.name);
    const OutputFolder folder = options.resume ? OutputFolder::reopen(options.out)
                                               : OutputFolder::create(options.out, name);
    Run run(trainer, folder, options);
    options.resume ? run.resume() : run.begin();
    summary = run.work();
  });
  return summary;
}

}  // namespace tapewalk
