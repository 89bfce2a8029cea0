// The commands compare and report.

#include <nlohmann/json.hpp>
#include <set>

#include "apps/command/sweep.hpp"
#include "apps/command/terminal.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// Each has all its settings, so that it needs no config file where it runs.
void print_commands(const Program& program, const PlannedSweep& sweep) {
  for (const PlannedRun& run : sweep.runs) {
    const std::vector<std::string>& more = run.recipe->options.flags;
    std::vector<std::string> words = flags_of(run.settings().choices());
    words.insert(words.begin(), {program.path(), run.recipe->command, "--continue"});
    words.insert(words.end(), more.begin(), more.end());
    words.insert(words.end(), {"--threads", "1", "--out", absolute(run.folder).string()});
    fmt::print("{}\n", shell_command(words));
  }
}

// What lies in and under some folders. Links are followed, and each folder counts once.
struct Found {
  StoredRuns runs;
  std::set<Path> missing;  // The runs that should be there and are not over.
  std::vector<Path> comparisons;

  explicit Found(const std::set<Path>& folders) {
    for (const Path& folder : folders) {
      require(is_directory(folder), "{} is not a folder", folder.string());
      search(folder.lexically_normal());
    }
    runs.resize(finished_.size());
    parallel_for(std::ssize(runs), [&](int i) { runs[i] = read_run(finished_[i]); });
  }

 private:
  void search(const Path& folder) {
    if (!seen_.insert(canonical(folder)).second) return;
    if (exists(folder / "summary.json")) return finished_.push_back(folder);
    if (exists(folder / "config.json")) missing.insert(folder);
    if (exists(folder / "compare.json")) comparisons.push_back(folder);
    for (const Path& each : std::set<Path>(std::filesystem::directory_iterator(folder), {})) {
      if (is_directory(each)) search(each);
    }
  }

  std::set<Path> seen_;
  std::vector<Path> finished_;
};

// "1-3,7", as Slurm's --array takes them.
std::string ranges_of(const std::vector<std::size_t>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return join(ranges, ",");
}

// Adds the planned runs to those that are missing, and names them all. A run counts as there
// wherever it was found, since a sweep may be merged from several machines.
std::string note_missing_runs(Found& found) {
  std::set<std::pair<Choices, std::int64_t>> present;
  for (const auto& run : found.runs) present.emplace(run->choices, run->seed);
  std::string text;
  for (const Path& comparison : found.comparisons) {
    const SweepPlan plan = SweepPlan::read(comparison);
    std::vector<std::size_t> lines;
    for (std::size_t i = 0; i < plan.jobs.size(); ++i) {
      const auto& [setting, seed] = plan.jobs[i];
      const Path folder = SweepPlan::folder_of(plan.jobs[i], comparison);
      Choices choices = plan.settings.at(setting);
      choices.erase("seed");
      if (exists(folder / "summary.json") || present.contains({choices, seed})) continue;
      lines.push_back(i + 1);
      found.missing.insert(folder);
    }
    if (lines.empty()) continue;
    text += fmt::format("{} is missing {} of its {}. As lines of --print-commands: {}\n",
                        comparison.string(), lines.size(), counted(plan.jobs.size(), "job"),
                        ranges_of(lines));
  }
  for (int named = 0; const Path& folder : found.missing) {
    if (++named > 20) return text + fmt::format("And {} more.\n", found.missing.size() - 20);
    text += fmt::format("{}: {}\n", exists(folder / "config.json") ? "Not over" : "Not started",
                        folder.string());
  }
  return text;
}

// Compares what was found. The folder for the results is made only if there are any.
Status present(const Program& program, const Flags& flags, Found found,
               const std::function<Path()>& make_folder) {
  const std::string missing = note_missing_runs(found);
  const Comparison comparison(found.runs, flags.metric, flags.pool);
  fmt::print(stderr, "{}", missing);
  require(!found.runs.empty(), "there are no finished runs to compare");

  Page page(comparison.rankings.size() == 1 ? "A comparison on " + found.runs[0]->problem()
                                            : "A comparison");
  if (!missing.empty()) page.banner(Page::Tone::bad, "Some runs are missing.", missing);
  const auto is_hash = [](const auto& each) { return each.first.ends_with("_hash"); };
  if (std::ranges::any_of(comparison.settings[0].varied, is_hash)) {
    const char* note =
        "Runs of different code or starting weights are kept apart. If you know that the "
        "difference changes nothing, add --pool.";
    page.paragraph(note);
    fmt::print(stderr, "{}\n", wrapped_text(note));
  }
  const std::string text = add_comparison(page, comparison);
  page.how_to_repeat(program.command());

  const Path out = make_folder();
  write_tables(comparison, out);
  page.write(out);
  const auto has_scores = [](const auto& each) { return each.failed < std::ssize(each.scores); };
  if (std::ranges::none_of(comparison.settings, has_scores)) {
    throw Failure(fmt::format("no run has a score: each one failed, or finished no episode. See {}",
                              (out / "runs.csv").string()));
  }
  Json json = comparison_json(comparison);
  json["missing"] = std::vector<std::string>(found.missing.begin(), found.missing.end());
  json["out"] = out.string();
  return print_results(flags, text, json_text(json), out);
}

Status present_stop(const Program& program, const Flags& flags, const Path& out) {
  const auto again = [&](const Path& folder) {
    return program.command() + " " + shell_command({"--out", folder.string()});
  };
  fmt::print(stderr, "\nStopped and saved. To go on:\n  {}\n", again(out));
  Page page("A comparison");
  page.banner(Page::Tone::plain, "Stopped and saved.", "The comparison can go on from here.");
  page.command(again(absolute(out)));
  add_comparison(page, Comparison(Found({out}).runs, flags.metric, flags.pool));
  page.write(out);
  return interrupted;
}

}  // namespace

Status compare_command(const Program& program, const Flags& flags) {
  if (flags.print_commands) {
    require(!flags.out.empty(),
            "--print-commands needs --out, the folder that the runs will go in");
    require(absolute(Path(flags.out)).string().find('\n') == std::string::npos,
            "--out: a path with a line break does not fit on one line");
  }
  PlannedSweep sweep(program, flags);
  if (flags.print_commands) {
    print_commands(program, sweep);
    return succeeded;
  }
  const Path& out = sweep.folder->path();
  catch_interrupts();
  sweep.folder->start_heartbeat();
  sweep.run(flags);
  if (stop_was_asked()) return present_stop(program, flags, out);
  return present(program, flags, Found({out}), [&] { return out; });
}

Status report_command(const Program& program, const Flags& flags) {
  std::optional<OutputFolder> out;
  return present(program, flags, Found({flags.folders.begin(), flags.folders.end()}),
                 [&] { return out.emplace(flags.out, "report").path(); });
}

}  // namespace tapewalk
