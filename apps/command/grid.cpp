#include "apps/command/grid.hpp"

#include <cmath>
#include <set>

#include "base/parallel.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

constexpr std::size_t max_settings = 1000;
constexpr std::size_t max_runs = 100'000;

// With room for another processor's rounding.
bool nearly_equal(const Sample& a, const Sample& b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return std::abs(x - y) <= 2e-3 * std::abs(x) + 5e-4; });
}

Choices without(Choices choices, const std::vector<std::string>& names) {
  choices.erase("seed");
  for (const std::string& name : names) choices.erase(name);
  return choices;
}

}  // namespace

Grid::Grid(const Program& program, const CompareFlags& flags)
    : points_{{flags.request}}, seeds_(flags.seeds), only_prints_(flags.print_commands) {
  for (const std::string& each : flags.vary) with_context("--vary", [&] { vary(each); });
  require(points_.size() * seeds_ <= max_runs,
          "--seeds times the settings is past the limit of {} runs", max_runs);
  std::vector<Request> requests(points_.size());
  std::ranges::transform(points_, requests.begin(), &Point::request);
  const std::vector<Recipe> recipes = recipes_for(program, requests);

  // Where a varied setting has no say, as --epochs has none in REINFORCE, one point stands for all.
  std::set<Choices> seen;
  std::vector<Point> all = std::exchange(points_, {});
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].recipe = recipes[i];
    const Choices& choices = recipes[i].choices;
    const auto has_a_say = [&](const std::string& name) { return choices.contains(name); };
    if (seen.insert(choices).second) {
      points_.push_back(all[i]);
    } else {
      require(!std::ranges::all_of(varied_, has_a_say), "--vary gives one value twice");
    }
  }
  with_threads(threads(), [&] {
    parallel_for(std::ssize(points_), [&](int i) {
      with_threads(1, [&] { points_[i].first_updates = points_[i].recipe.first_updates(); });
    });
  });
}

void Grid::vary(const std::string& name_and_values) {
  const std::size_t equals = name_and_values.find('=');
  require(equals != std::string::npos, "\"{}\" must look like lr=0.01,0.03", name_and_values);
  const std::string varied = setting_name(name_and_values.substr(0, equals));
  require(varied != "seed" && varied != "threads", "{} cannot be varied; --seeds sets the seeds",
          varied);
  require(!points_[0].request.flags.contains(varied), "{} is already set or varied",
          Field::flag_of(varied));
  const std::string list = name_and_values.substr(equals + 1);
  const std::vector<std::string> values =
      split(list, list.find('/') == std::string::npos || varied == "from" ? ',' : '/');
  require(points_.size() * values.size() <= max_settings,
          "the grid is past the limit of {} settings", max_settings);

  varied_.push_back(varied);
  for (const Point& point : std::exchange(points_, {})) {
    for (const std::string& value : values) {
      Point& next = points_.emplace_back(point);
      next.request.flags[varied] = value;
      next.values += fmt::format("-{}", trimmed(value));
    }
  }
}

// A slip in a flag must not start a second comparison inside the first.
void Grid::require_same_comparison(const SweepPlan& plan, const Path& out) const {
  std::set<Choices> stored;
  for (const auto& [name, setting] : plan.settings) {
    stored.insert(without(setting.choices, varied_));
  }
  require(std::ranges::any_of(points_,
                              [&](const Point& point) {
                                return stored.contains(without(point.recipe.choices, varied_));
                              }),
          "--out: {} holds a comparison of other settings. To add to it, change only --vary, "
          "--seeds or --seed. Otherwise choose another folder",
          out.string());
}

// Returns the name of the point's folder.
std::string Grid::enter(const Point& point, SweepPlan& plan, const Path& out) const {
  const Choices& choices = point.recipe.choices;
  const Choices unseeded = without(choices, {});
  for (auto& [name, stored] : plan.settings) {
    if (without(stored.choices, {}) != unseeded) continue;
    if (stored.first_updates.empty() || !exists(out / "runs" / name)) {
      stored.first_updates = point.first_updates;
    }
    // An environment that does not repeat itself cannot be told from an edited one.
    require(nearly_equal(stored.first_updates, point.first_updates) ||
                !nearly_equal(point.recipe.first_updates(), point.first_updates),
            "--out: the runs in {} were made by other code: a network, the environment or the "
            "algorithm has changed since. Choose another folder; `report` can then compare the two",
            out.string());
    return name;
  }
  std::string name = file_name_from(fmt::format("{}{}", plan.settings.size() + 1, point.values));
  plan.settings[name] = {choices, point.first_updates};
  return name;
}

OutputFolder Grid::move_into(const Path& out) {
  const bool has_plan = !out.empty() && exists(out / "compare.json");
  // A sweep whose commands Tapewalk 0.1 printed has runs, and no plan.
  const bool is_there = has_plan || (only_prints_ && is_directory(out / "runs"));
  OutputFolder folder = is_there ? OutputFolder::reopen(out) : OutputFolder::create(out, "compare");
  SweepPlan plan = has_plan ? SweepPlan::read(out) : SweepPlan();
  if (has_plan) require_same_comparison(plan, out);

  std::vector<std::string> names;
  for (const Point& point : points_) {
    by_name_[names.emplace_back(enter(point, plan, folder.path()))] = point.recipe;
  }
  for (int i = 0; i < seeds_; ++i) {
    for (const std::string& name : names) {
      jobs_.push_back({name, std::stoll(by_name_[name].choices.at("seed")) + i});
    }
  }
  const std::set<SweepPlan::Job> own(jobs_.begin(), jobs_.end());
  std::erase_if(plan.jobs, [&](const SweepPlan::Job& job) { return own.contains(job); });
  plan.jobs.insert(plan.jobs.begin(), jobs_.begin(), jobs_.end());
  folder.remove_drafts();
  plan.write(folder.path());
  return folder;
}

}  // namespace tapewalk
