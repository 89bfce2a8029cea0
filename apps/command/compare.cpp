// The commands compare and report.

#include <atomic>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "apps/run/comparison.hpp"
#include "apps/run/folder.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "rl/fields.hpp"

namespace tapewalk {
namespace {

constexpr std::size_t max_settings = 1000;
constexpr std::size_t max_runs = 100'000;

// One combination of the varied values.
struct GridPoint {
  Request request;
  std::string name{};
  Settings settings{};
};

std::vector<GridPoint> with_each_value(const std::vector<GridPoint>& grid,
                                       const std::string& vary) {
  const std::size_t equals = vary.find('=');
  require(equals != std::string::npos, "\"{}\" must look like lr=0.01,0.03", vary);
  const Field& varied = field(vary.substr(0, equals));
  require(varied.name != "seed" && varied.name != "threads",
          "{} cannot be varied; --seeds sets the seeds", varied.name);
  require(!grid[0].request.flags.contains(varied.name), "{} is already set or varied",
          varied.flag());
  const std::vector<std::string> values =
      split(vary.substr(equals + 1), vary.find('/') == std::string::npos ? ',' : '/');
  require(grid.size() * values.size() <= max_settings, "the grid is past the limit of {} settings",
          max_settings);

  std::vector<GridPoint> larger;
  for (const GridPoint& point : grid) {
    for (const std::string& value : values) {
      GridPoint& next = larger.emplace_back(point);
      next.request.flags[varied.name] = value;
      next.name += fmt::format("-{}", trimmed(value));
    }
  }
  return larger;
}

// Every setting is checked before any is run.
std::vector<GridPoint> make_grid(const Program& program, const CompareFlags& flags) {
  std::vector<GridPoint> grid{{flags.request}};
  for (const std::string& vary : flags.vary) {
    with_context("--vary", [&] { grid = with_each_value(grid, vary); });
  }
  require(grid.size() * flags.seeds <= max_runs,
          "--seeds times the settings is past the limit of {} runs", max_runs);
  std::set<Choices> seen;
  std::set<std::pair<std::string, Network>> checked;
  for (GridPoint& point : grid) {
    point.settings = resolve(point.request, program.catalog, program.extensions.networks);
    if (checked.emplace(point.settings.env, point.settings.network).second) {
      check_before_training(program, point.settings);
    }
    require(seen.insert(choices_of(point.settings)).second, "--vary gives one value twice");
    point.name = file_name_from(fmt::format("{}{}", seen.size(), point.name));
  }
  return grid;
}

// One seed of one setting.
struct Job {
  const GridPoint* point;
  std::int64_t seed;
  Path folder;
};

std::vector<Job> jobs_of(const std::vector<GridPoint>& grid, int seeds, const Path& out) {
  std::vector<Job> jobs;
  for (int i = 0; i < seeds; ++i) {
    for (const GridPoint& point : grid) {
      const std::int64_t seed = point.settings.seed + i;
      jobs.push_back({&point, seed, out / "runs" / point.name / fmt::format("seed-{}", seed)});
    }
  }
  return jobs;
}

// Each has all its settings, so that it needs no config file where it runs.
void print_commands(const Program& program, const std::vector<Job>& jobs) {
  const std::string& called = program.words[0];
  const std::string path =
      called.find('/') == std::string::npos ? called : std::filesystem::canonical(called).string();
  for (const Job& job : jobs) {
    Choices choices = choices_of(job.point->settings);
    choices["seed"] = std::to_string(job.seed);
    choices["threads"] = "1";
    std::vector<std::string> words = flags_of(choices);
    words.insert(words.begin(), {path, "train"});
    words.insert(words.end(), {"--out", absolute(job.folder).string()});
    const std::string line = shell_command(words);
    require(line.find('\n') == std::string::npos,
            "--out: a path with a line break does not fit on one line");
    fmt::print("{}\n", line);
  }
}

// compare.json lists the settings, so that only the same comparison goes on in its folder.
OutputFolder folder_for(const std::vector<GridPoint>& grid, const Path& out) {
  nlohmann::json plan{{"format_version", 1}};
  for (const GridPoint& point : grid) plan["settings"][point.name] = choices_of(point.settings);
  if (!out.empty() && exists(out / "compare.json")) {
    require(nlohmann::json::parse(read_file(out / "compare.json"), nullptr, false) == plan,
            "--out: {} holds a comparison of other settings. Choose another folder", out.string());
    return OutputFolder::reopen(out);
  }
  OutputFolder folder = OutputFolder::create(out, "compare");
  write_file(folder / "compare.json", plan.dump(2) + '\n', Durable::yes);
  return folder;
}

void run_job(const Program& program, const Job& job) {
  if (exists(job.folder / "summary.json")) return;
  Settings settings = job.point->settings;
  settings.seed = job.seed;
  settings.threads = 1;
  const Environment& environment = find_environment(settings.env, program.catalog);
  RunOptions options = program.run_options(settings);
  options.out = job.folder;
  options.resume = exists(job.folder / "config.json");
  options.with_report = false;
  options.on_update = [](Trainer& /*trainer*/) { return !stop_was_asked(); };
  train(environment, settings, options);
}

// Each thread takes the next job that is free.
void run_jobs(const Program& program, const std::vector<Job>& jobs) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t done = 0;
  Screen screen(stderr);
  const auto show = [&] {
    screen.draw({fmt::format("{}  {} of {} runs", progress_bar(1.0 * done / jobs.size()), done,
                             jobs.size())});
  };
  show();
  parallel_for(thread_count(), [&](int /*thread*/) {
    for (std::size_t i = next++; i < jobs.size(); i = next++) {
      run_job(program, jobs[i]);
      if (stop_was_asked()) return;
      const std::lock_guard lock(mutex);
      ++done;
      if (screen.is_terminal() || 10 * done / jobs.size() > 10 * (done - 1) / jobs.size()) show();
    }
  });
}

Metric metric_of(const CompareFlags& flags) {
  return with_context("--metric", [&] {
    return static_cast<Metric>(index_of_name(flags.metric, {"evaluation", "recent", "average"}));
  });
}

Status present(const Program& program, const Comparison& comparison, const Path& out, bool json) {
  comparison.write(out, program.command());
  if (!json) {
    fmt::print("{}Files: {} (open report.html in a browser)\n", comparison.to_text(), out.string());
    return succeeded;
  }
  nlohmann::json summary{{"out", out.string()}};
  for (const Comparison::Setting& each : comparison.settings()) {
    summary["settings"].push_back({{"setting", each.label},
                                   {"scores", each.scores},
                                   {"diverged", each.diverged},
                                   {"iqm", each.score},
                                   {"iqm_low", each.interval.low},
                                   {"iqm_high", each.interval.high}});
  }
  fmt::print("{}\n", summary.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return succeeded;
}

void find_runs(const Path& folder, std::vector<Path>& finished) {
  if (exists(folder / "summary.json")) return finished.push_back(folder);
  if (exists(folder / "config.json")) {
    fmt::print(stderr, "Left out, because its run is not over: {}\n", folder.string());
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_directory() && !entry.is_symlink()) find_runs(entry.path(), finished);
  }
}

}  // namespace

Status compare_command(const Program& program, const CompareFlags& flags) {
  const Metric metric = metric_of(flags);
  const std::vector<GridPoint> grid = make_grid(program, flags);
  if (flags.print_commands) {
    require(!flags.out.empty(),
            "--print-commands needs --out, the folder that the runs will go in");
    print_commands(program, jobs_of(grid, flags.seeds, flags.out));
    return succeeded;
  }
  const OutputFolder folder = folder_for(grid, flags.out);
  const std::vector<Job> jobs = jobs_of(grid, flags.seeds, folder.path());
  catch_interrupts();
  with_threads(grid[0].settings.threads, [&] { run_jobs(program, jobs); });
  if (stop_was_asked()) {
    std::vector<std::string> again = program.words;
    if (flags.out.empty()) again.insert(again.end(), {"--out", folder.path().string()});
    fmt::print(stderr, "\nStopped and saved. To go on:\n  {}\n", shell_command(again));
    return interrupted;
  }
  std::vector<Path> folders(jobs.size());
  std::ranges::transform(jobs, folders.begin(), &Job::folder);
  return present(program, Comparison(folders, metric), folder.path(), flags.json);
}

Status report_command(const Program& program, const CompareFlags& flags) {
  std::vector<Path> runs;
  for (const std::string& folder : flags.folders) {
    require(is_directory(Path(folder)), "{} is not a folder", folder);
    find_runs(folder, runs);
  }
  const Comparison comparison(runs, metric_of(flags));
  return present(program, comparison, OutputFolder::create(flags.out, "report").path(), flags.json);
}

}  // namespace tapewalk
