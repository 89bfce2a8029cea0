#pragma once

// From the flags of `compare` to the plan of its folder.

#include "apps/command/recipe.hpp"
#include "apps/run/folder.hpp"
#include "apps/run/sweep_plan.hpp"

namespace tapewalk {

class Grid {
 public:
  // Every combination of the varied values. Each is checked before any is run.
  Grid(const Program& program, const CompareFlags& flags);

  // Makes the folder, or adds this grid to the comparison that is there, and writes its plan.
  OutputFolder move_into(const Path& out);

  // Once it has a folder: its own runs, each seed of all the settings before the next seed.
  const std::vector<SweepPlan::Job>& jobs() const { return jobs_; }
  const Recipe& recipe_for(const SweepPlan::Job& job) const { return by_name_.at(job.setting); }

  int threads() const { return points_[0].recipe.threads; }

 private:
  struct Point {
    Request request;
    std::string values{};  // "-0.01-64"
    Recipe recipe{};
    Sample first_updates{};
  };
  void vary(const std::string& name_and_values);
  void require_same_comparison(const SweepPlan& plan, const Path& out) const;
  std::string enter(const Point& point, SweepPlan& plan, const Path& out) const;

  std::vector<Point> points_;
  std::vector<std::string> varied_;
  int seeds_;
  bool only_prints_;
  std::vector<SweepPlan::Job> jobs_;
  std::map<std::string, Recipe> by_name_;
};

}  // namespace tapewalk
