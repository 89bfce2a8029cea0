#include "apps/run/run_folder.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/run/config.hpp"
#include "apps/run/migrations.hpp"
#include "language/task.hpp"
#include "nn/weights.hpp"
#include "rl/training/storage/checkpoint.hpp"

namespace tapewalk {
namespace {

bool is_budget(const std::string& name) {
  return name == "steps" || name == "episodes" || name == "updates" || name == "grpo_steps";
}

Choices lasting(Choices settings) {
  std::erase_if(settings, [](const auto& each) { return may_change_on_resuming(each.first); });
  return settings;
}

}  // namespace

bool may_change_on_resuming(const std::string& name) {
  return is_budget(name) || name == "threads" || name == "eval_episodes" || name == "eval_every" ||
         name == "eval_prompts";
}

RunFolder::RunFolder(Run run, const RunOptions& options)
    : run_(std::move(run)), options_(options), folder_(options.out, run_.name, options.resume) {}

Log& RunFolder::add_log(const std::string& name, std::vector<std::string> first_columns) {
  return logs_.emplace_back(folder_ / name, std::move(first_columns));
}

// False if there is nothing left to do.
bool RunFolder::restore(Choices stored) {
  const Choices settings = run_.settings.choices();
  const std::string name = folder_.path().string();
  require(lasting(stored) == lasting(settings), "{} holds a run with other settings", name);
  const bool has_ended = exists(folder_ / "summary.json") && Summary::read(name).failure.empty();

  // Weights are saved after the checkpoint. Only a run that got to neither starts again.
  const Path path = folder_ / "checkpoint.safetensors";
  if (!exists(path)) {
    require(!has_ended && !exists(folder_ / "policy.safetensors") &&
                !exists(folder_ / "model.safetensors"),
            "the run in {} cannot go on, since its checkpoint.safetensors is gone{}", name,
            run_.command == "train" ? ". To start a new run from its policy, use --from" : "");
    return true;
  }
  TensorFile checkpoint = read_tensor_file(path);
  with_context(path.string(), [&] {
    Checkpoint::require_intact(checkpoint);
    upgrade_checkpoint(checkpoint, Checkpoint::of(run_), folder_.path());
    for (const auto& [setting, value] : lasting(settings)) {
      require(checkpoint.metadata.emplace("setting." + setting, value).first->second == value,
              "config.json has been changed since it was saved: {} is now {}", setting, value);
    }
    Archive state(&checkpoint);
    run_.visit(state);
  });
  for (Log& log : logs_) log.go_on_from(checkpoint.metadata);
  is_restored_ = true;
  if (has_ended && stored == settings) return false;

  // A run that other code goes on with has both hashes: "1f0c+77ab".
  for (const auto& [kind, hash] : std::exchange(run_.origin, read_origin(name))) {
    if (!run_.origin[kind].ends_with(hash)) run_.origin[kind] += '+' + hash;
  }

  // A new budget that is used up already ends the run here, and the config says what it took.
  const Progress done = run_.progress();
  for (const auto& [budget, value] : settings) {
    if (!is_budget(budget) || value == stored[budget] || done.fraction < 1) continue;
    require(!has_ended, "{} {}: the run has already taken that many", Field::flag_of(budget),
            value);
    run_.settings[budget].value = std::to_string(budget == "episodes"  ? done.episodes
                                                 : budget == "updates" ? done.updates
                                                                       : done.steps);
  }
  return true;
}

bool RunFolder::open(const std::function<Choices(const Choices&)>& respell) {
  if (options_.resume && !restore(respell(read_choices(folder_ / "config.json")))) return false;
  folder_.remove_drafts();
  std::filesystem::remove(folder_ / "summary.json");
  write_file(folder_ / "config.json", config_json(run_.settings), Durable::yes);
  write_json(folder_ / "origin.json", run_.origin);
  for (Log& log : logs_) log.open();
  if (is_restored_) save_checkpoint();  // In today's form, before a log can gain a column.
  if (options_.with_report) folder_.start_heartbeat();
  summary.out = folder_.path();
  return true;
}

std::string RunFolder::command(std::vector<std::string> flags) const {
  if (options_.program.empty()) return "";
  flags.insert(flags.begin(), {options_.program, run_.command});
  flags.insert(flags.end(), options_.flags.begin(), options_.flags.end());
  return shell_command(flags);
}

// A module's environment is named again, since a stored run cannot have it imported.
std::string RunFolder::command_to_go_on(const Path& folder) const {
  const std::string env = run_.settings.choices()["env"];
  if (std::ranges::count(env, ':') < 2) return command({"--resume", folder.string()});
  return command({"--resume", folder.string(), "--env", env});
}

void RunFolder::repeat(const std::function<bool()>& update,
                       const std::function<void()>& save_weights) {
  show_progress();
  Progress done = run_.progress();
  if (options_.on_start && done.fraction < 1) options_.on_start(folder_.path());
  const std::int64_t first_step = done.steps;
  const Stopwatch training;
  Pacer page, checkpoint{options_.checkpoint_seconds, 0.05, options_.checkpoint_seconds};
  const auto save = [&] {
    save_checkpoint();
    save_weights();
  };
  while (done.fraction < 1 && !summary.was_interrupted) {
    checkpoint.if_due(save);
    page.if_due([&] { show_progress(); });
    const bool may_go_on = update();
    done = run_.progress();
    if (options_.on_progress) options_.on_progress(done.fraction);
    const bool stops = !may_go_on || (options_.should_stop && options_.should_stop());
    summary.was_interrupted = stops && done.fraction < 1;
  }
  save();
  summary.steps_trained = done.steps - first_step;
  summary.seconds = training.seconds();
}

void RunFolder::guarded(const char* what, const std::function<void()>& work) {
  std::string cause = "something was thrown that is no std::exception";
  try {
    return work();
  } catch (const Divergence&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& problem) {
    cause = problem.what();
    summary.is_task_at_fault = dynamic_cast<const TaskError*>(&problem) != nullptr;
  } catch (...) {
  }
  throw Divergence(fmt::format("{} failed after {}: {}", what,
                               counted(run_.progress().gradient_steps, "gradient step"), cause));
}

Summary RunFolder::close() {
  if (summary.was_interrupted && !options_.with_report) return summary;
  const History history = take_stock();
  Page page(run_.title);
  if (summary.was_interrupted) {
    summary.command_to_go_on = command_to_go_on(folder_.path());
    page.banner(Page::Tone::plain, "Stopped and saved.", "The run can go on from here.");
    page.command(command_to_go_on(absolute(folder_.path())));
  } else if (!summary.failure.empty()) {
    page.banner(Page::Tone::bad, "This run diverged or failed.", summary.failure);
  }
  if (options_.with_report) write_page(page, history);
  folder_.stop_heartbeat();
  if (!summary.was_interrupted) summary.write();  // Last, since it says that the run is over.
  return summary;
}

// The logs reach the disk first, so that a checkpoint never speaks of rows that are not there.
void RunFolder::save_checkpoint() {
  Checkpoint::Notes notes;
  for (Log& log : logs_) log.sync(notes);
  for (const auto& [name, value] : run_.settings.choices()) notes["setting." + name] = value;
  Checkpoint::save(run_, notes, folder_ / "checkpoint.safetensors");
}

History RunFolder::take_stock() {
  for (Log& log : logs_) log.flush();
  History history = read_history(folder_.path(), summary.solved_at);
  const History::Column* returns = history.find("return");
  const History::Column* norms = history.find("gradient_norm");
  summary.steps = run_.progress().steps;
  summary.episodes = history.episodes;
  summary.gradient_steps = run_.progress().gradient_steps;
  summary.recent_return = returns == nullptr ? NAN : returns->recent;
  summary.mean_gradient_norm = norms == nullptr ? NAN : norms->mean;
  summary.steps_to_solve = history.steps_to_solve;
  return history;
}

void RunFolder::show_progress() {
  if (!options_.with_report) return;
  const History history = take_stock();
  const double fraction = std::min(1.0, run_.progress().fraction);
  Page page(run_.title);
  page.follow(fraction, fmt::format("{:.0f}% of the budget is used{}.", 100 * fraction,
                                    time_left_.text(fraction)));
  try {
    write_page(page, history);
  } catch (const Failure&) {
    return;  // The run is worth more than its page. If the disk is full, its logs will say so.
  }
}

void RunFolder::write_page(Page page, const History& history) const {
  run_.add_results(page, summary, history);
  if (!options_.program.empty()) page.how_to_repeat(command(flags_of(run_.settings.choices())));
  Table settings{{{"setting", "value", "meaning"}}};
  for (Field each : run_.settings.list()) {
    std::erase(each.help, '`');
    if (each.is_stored) settings.rows.push_back({each.name, each.value, each.help});
  }
  page.heading("Settings");
  page.table(settings);
  page.write(folder_.path());
}

}  // namespace tapewalk
