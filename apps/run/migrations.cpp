#include "apps/run/migrations.hpp"

#include <cmath>

#include "apps/run/config.hpp"
#include "apps/run/log.hpp"
#include "apps/run/resolve.hpp"
#include "rl/training/storage/archive.hpp"

namespace tapewalk {
namespace {

// 0.1 noted only how many bytes a log had. Its rows are as many as the checkpoint counts.
void add_log_notes(TensorFile& checkpoint, const Path& folder, const std::string& name) {
  const std::string bytes = name + "_csv_bytes";
  if (checkpoint.metadata.contains(name + "_csv_checksum")) return;
  std::int64_t rows = 0;
  Archive{&checkpoint}("count." + name, rows);
  Log log(folder / (name + ".csv"), {});
  log.read_back(rows);
  Log::Notes notes = log.notes();
  if (rows > 0 && notes[bytes] != checkpoint.metadata[bytes]) notes[name + "_csv_checksum"] = "0";
  checkpoint.metadata.merge(notes);
}

// 0.2 had a tensor for each copy's history. A Python environment's state was its observation, and
// had a mask after that only if the first steps gave one. Without one, every action was legal.
void upgrade_stateful_copies(TensorFile& checkpoint, const TensorFile& new_run) {
  const auto read = [&](const std::string& name) {
    std::vector<double> values;
    Archive{&checkpoint}(name, values);
    return values;
  };
  const std::vector<double> old_states = read("envs.state");
  const auto copies = checkpoint.tensors.at("envs.length").shape.size();
  const auto old_size = std::ssize(old_states) / copies;
  const auto size = new_run.tensors.at("envs.state").shape.size() / copies;
  std::vector<double> states;
  std::vector<double> histories;
  for (int i = 0; i < copies; ++i) {
    std::copy_n(old_states.begin() + i * old_size, old_size, std::back_inserter(states));
    if (size > old_size) states.insert(states.end(), size - old_size, 1.0);
    std::vector<double> history = read(fmt::format("envs.history.{}", i));
    if (history.empty()) history = {0};  // It had not begun, so it has no seed.
    histories.insert(histories.end(), history.begin(), history.end());
  }
  Archive today;
  today("envs.state", states);
  today("envs.histories", histories);
  for (const auto& [name, tensor] : today.written.tensors) checkpoint.tensors[name] = tensor;
}

}  // namespace

Choices upgraded_settings(const Choices& stored, const Parts& parts) {
  if (is_of_reasoning(stored)) return stored;
  try {
    return Plan({.parts = parts}, {Fields::Source{stored}}).choices();
  } catch (const Error&) {
    return stored;
  }
}

bool upgrade_images(Choices& stored, const EnvironmentSpec& environment) {
  return environment.options.contains("image_layout") &&
         stored.emplace("env.image_layout", "raw").second;
}

void upgrade_checkpoint(TensorFile& checkpoint, const TensorFile& new_run, const Path& folder) {
  // What earlier releases did not keep is as in a new run: the evaluations, where there were none,
  // the keys of a Dict observation, and the random streams of layers.
  for (const auto& [name, tensor] : new_run.tensors) {
    const bool was_added = name.starts_with("evaluations.") || name == "observations.keys" ||
                           name.ends_with(".seed") || name.ends_with(".draws");
    if (was_added) checkpoint.tensors.emplace(name, tensor);
  }
  if (!checkpoint.tensors.contains("observations.means")) return;  // It is of `reason`.
  if (checkpoint.tensors.contains("envs.history.0")) upgrade_stateful_copies(checkpoint, new_run);
  for (const char* log : {"episodes", "updates"}) add_log_notes(checkpoint, folder, log);

  // 0.1 standardized every column, as if each had held a fraction.
  Archive added;
  std::vector<double> infinities(checkpoint.tensors.at("observations.means").shape.size(),
                                 HUGE_VAL);
  added("observations.largest_whole", infinities);
  checkpoint.tensors.merge(added.written.tensors);  // That keeps whatever is there.
}

// 0.1 did not store the reward threshold.
void upgrade_summary(Summary& summary, const std::string& env) {
  for (const auto& each : built_in_environments()) {
    if (!summary.solved_at && each->spec().name == env) summary.solved_at = each->spec().solved_at;
  }
}

// Up to 0.2 a run had no origin.json. Such runs are pooled with each other, and with no newer one.
Choices read_origin(const Path& folder) {
  const Path path = folder / "origin.json";
  return exists(path) ? read_choices(path) : Choices{{"program_hash", "unknown"}};
}

// The commands that 0.1 printed made the runs, and no plan.
bool holds_a_sweep(const Path& folder) { return is_directory(folder / "runs"); }

}  // namespace tapewalk
