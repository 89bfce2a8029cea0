// From the flags of `compare` to the plan of its folder.

#include <nlohmann/json.hpp>
#include <set>

#include "apps/command/sweep.hpp"
#include "apps/run/migrations.hpp"
#include "apps/run/reasoning_run.hpp"
#include "apps/run/run_folder.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

constexpr std::size_t max_settings = 1000;
constexpr std::size_t max_runs = 100'000;

// Commas separate values, but not inside brackets, as in [1,2],[3]. Slashes may do so in their
// place, as in 32/64,64, unless the values are names or paths, which have slashes of their own.
std::vector<std::string> values_of(const std::string& name, const std::string& list) {
  const bool is_text = name == "env" || name == "from" || name.starts_with("env.");
  if (!is_text && list.find('/') != std::string::npos) return split(list, '/');
  std::vector<std::string> values;
  std::ptrdiff_t depth = 0;
  for (const std::string& part : split(list, ',')) {
    (depth > 0 ? values.back() += ',' : values.emplace_back()) += part;
    for (const char c : std::string_view("([{")) depth += std::ranges::count(part, c);
    for (const char c : std::string_view(")]}")) depth -= std::ranges::count(part, c);
  }
  require(depth <= 0, "a bracket in \"{}\" is not closed", list);
  return values;
}

// Every combination of the varied values.
struct Grid {
  std::vector<Request> requests;
  std::vector<std::string> varied{};

  void vary(const std::string& name_and_values) {
    const std::size_t equals = name_and_values.find('=');
    require(equals != std::string::npos, "\"{}\" must look like lr=0.01,0.03", name_and_values);
    const std::string name = varied.emplace_back(setting_name(name_and_values.substr(0, equals)));
    require(name != "seed" && name != "threads", "{} cannot be varied; --seeds sets the seeds",
            name);
    require(!requests[0].flags.contains(name), "{} is already set or varied", Field::flag_of(name));
    const std::vector<std::string> values = values_of(name, name_and_values.substr(equals + 1));
    require(requests.size() * values.size() <= max_settings,
            "the grid is past the limit of {} settings", max_settings);
    for (const Request& request : std::exchange(requests, {})) {
      for (const std::string& value : values) requests.emplace_back(request).flags[name] = value;
    }
  }
};

Recipe training_recipe(const Program& program, const Settings& settings) {
  const Environment* environment = &environment_of(settings, program.catalog);
  const RunOptions options = program.run_options(settings);
  const Trainer trial(*environment, settings, options.networks);  // It throws if none can start.
  const auto run = [environment, settings](std::int64_t seed, const RunOptions& how) {
    Settings one = settings;
    one.seed = seed;
    one.threads = 1;
    return train(*environment, one, how);
  };
  const Choices origin = origin_of(trial, options.networks, Trainer::Start::afresh);
  return {"train", Plan(settings), settings.threads, origin, options, run};
}

// Each run makes a task of its own.
Recipe reasoning_recipe(const Program& program, const ReasoningSettings& settings) {
  const CheckedTask trial(settings.task_name, settings.task);
  const Fields fields = fields_of(settings);
  const auto run = [&program, fields](std::int64_t seed, const RunOptions& how) {
    ReasoningSettings one = reasoning_settings(fields.choices(), program.extensions.tasks);
    one.seed = seed;
    one.threads = 1;
    Summary summary = reason(one, how);
    require(!summary.is_task_at_fault, "{}", summary.failure);
    return summary;
  };
  const RunOptions options{.program = program.path()};
  return {"reason", fields, settings.threads, origin_of_program(), options, run};
}

// Whether it gives a setting that only `reason` has, such as --task.
bool asks_for_reasoning(const Extensions& own, Choices given) {
  if (given.contains("env") && !given.contains("task")) return false;
  for (const KnownSetting& each : known_settings(own.parts())) given.erase(each.field.name);
  return std::ranges::any_of(known_reasoning_settings(own.tasks),
                             [&](const auto& each) { return given.contains(each.field.name); });
}

std::vector<Recipe> recipes_for(const Program& program, std::vector<Request> requests) {
  const Extensions& own = program.extensions;
  std::vector<Recipe> recipes;
  if (asks_for_reasoning(own, requests[0].given())) {
    for (const ReasoningSettings& settings : resolve_reasoning(requests, own.tasks)) {
      recipes.push_back(reasoning_recipe(program, settings));
    }
    return recipes;
  }
  for (Request& request : requests) request = program.with_start(request);
  std::set<std::tuple<std::string, Choices, Network, std::string>> checked;
  for (const Settings& settings :
       resolve_training(requests, program.catalog, own.networks, own.parts())) {
    if (checked.emplace(settings.env, settings.env_options, settings.network, settings.algo.name)
            .second) {
      check_before_training(program, settings);
      const Networks networks = program.run_options(settings).networks;
      if (networks.any()) Trainer(environment_of(settings, program.catalog), settings, networks);
    }
    with_threads(1, [&] { recipes.push_back(training_recipe(program, settings)); });
  }
  return recipes;
}

// The name of the plan's setting that is the recipe's but for the seed and `ignored`, or else "".
std::string find_in(const SweepPlan& plan, const Recipe& recipe,
                    const std::vector<std::string>& ignored = {}) {
  const auto stripped = [&](Choices choices) {
    choices.erase("seed");
    if (choices.contains("env.image_layout") && choices["env.image_layout"] == "raw") {
      choices.erase("env.image_layout");  // As in a plan of 0.2, when all images were raw.
    }
    for (const std::string& name : ignored) choices.erase(name);
    return choices;
  };
  const Choices wanted = stripped(recipe.settings.choices());
  for (const auto& [name, stored] : plan.settings) {
    if (stripped(stored) == wanted) return name;
  }
  return "";
}

}  // namespace

Path SweepPlan::folder_of(const Job& job, const Path& comparison) {
  return (comparison / "runs" / job.first / fmt::format("seed-{}", job.second)).lexically_normal();
}

SweepPlan SweepPlan::read(const Path& folder) {
  SweepPlan plan;
  const Path path = folder / "compare.json";
  read_json(path, "Delete it, and `report` can still compare its runs", [&](const Json& stored) {
    stored.at("settings").get_to(plan.settings);
    for (const Json& job : stored.value("jobs", Json::array())) {
      const auto setting = job.at("setting").get<std::string>();
      require(plan.settings.contains(setting), "{}: a job has no setting", path.string());
      plan.jobs.emplace_back(setting, job.at("seed").get<std::int64_t>());
    }
  });
  for (auto& [name, choices] : plan.settings) choices = upgraded_settings(choices);
  return plan;
}

// A job that is listed twice keeps its first place.
void SweepPlan::write(const Path& folder) const {
  Json stored{{"settings", settings}};
  for (std::set<Job> seen; const Job& job : jobs) {
    if (!seen.insert(job).second) continue;
    stored["jobs"].push_back({{"setting", job.first}, {"seed", job.second}});
  }
  write_json(folder / "compare.json", stored, Durable::yes);
}

Fields PlannedRun::settings() const {
  Fields fields = recipe->settings;
  fields["seed"].value = std::to_string(seed);
  return fields;
}

PlannedSweep::PlannedSweep(const Program& program, const Flags& flags) {
  Grid grid{{flags.request()}};
  for (const std::string& each : flags.vary) with_context("--vary", [&] { grid.vary(each); });
  require(grid.requests.size() * flags.seeds <= max_runs,
          "--seeds times the settings is past the limit of {} runs", max_runs);
  const std::vector<Recipe> recipes = recipes_for(program, grid.requests);

  std::set<Choices> seen;
  for (const Recipe& recipe : recipes) {
    const Choices choices = recipe.settings.choices();
    const auto has_a_say = [&](const std::string& name) { return choices.contains(name); };
    require(seen.insert(choices).second || !std::ranges::all_of(grid.varied, has_a_say),
            "--vary gives one value twice");
  }

  const bool has_plan = !flags.out.empty() && exists(Path(flags.out) / "compare.json");
  const bool goes_on = has_plan || (flags.print_commands && holds_a_sweep(flags.out));
  const Path& out = folder.emplace(flags.out, "compare", goes_on).path();
  SweepPlan plan = has_plan ? SweepPlan::read(out) : SweepPlan();
  // A slip in a flag must not start a second comparison inside the first.
  const auto belongs = [&](const Recipe& each) {
    return !find_in(plan, each, grid.varied).empty();
  };
  require(!has_plan || std::ranges::any_of(recipes, belongs),
          "--out: {} holds a comparison of other settings. To add to it, change only --vary, "
          "--seeds or --seed. Otherwise choose another folder",
          flags.out);

  // Where a varied setting has no say, as --epochs has none in REINFORCE, one point stands for all.
  std::vector<std::pair<std::string, std::shared_ptr<const Recipe>>> named;
  for (std::size_t i = 0; i < recipes.size(); ++i) {
    if (seen.erase(recipes[i].settings.choices()) == 0) continue;
    std::string name = find_in(plan, recipes[i]);
    if (name.empty()) {
      name = std::to_string(plan.settings.size() + 1);
      for (const std::string& each : grid.varied) {
        name += fmt::format("-{}", trimmed(grid.requests[i].flags.at(each)));
      }
      plan.settings[name = file_name_from(name)] = recipes[i].settings.choices();
    }
    named.emplace_back(name, std::make_shared<Recipe>(recipes[i]));
  }
  const std::vector<SweepPlan::Job> earlier = std::exchange(plan.jobs, {});
  const std::int64_t first = parse_whole_number(recipes[0].settings.choices()["seed"], 0, 1e15);
  for (std::int64_t seed = first; seed < first + flags.seeds; ++seed) {
    for (const auto& [name, recipe] : named) {
      runs.push_back({recipe, seed, SweepPlan::folder_of(plan.jobs.emplace_back(name, seed), out)});
    }
  }
  plan.jobs.insert(plan.jobs.end(), earlier.begin(), earlier.end());
  folder->remove_drafts();
  plan.write(out);
}

}  // namespace tapewalk
