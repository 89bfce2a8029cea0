#pragma once

#include "apps/run/config.hpp"
#include "lab/statistics.hpp"

namespace tapewalk {

// compare.json: the settings of a comparison's folder, and the runs that it is meant to have.
struct SweepPlan {
  struct Setting {
    Choices choices;
    // What its first updates measure at seed 0. Other numbers mean that other code is running.
    Sample first_updates{};
  };
  std::map<std::string, Setting> settings;  // By the name of its folder.

  // One seed of one setting.
  struct Job {
    std::string setting;
    std::int64_t seed;

    Path folder_in(const Path& comparison) const;
    bool operator<(const Job& other) const {
      return std::tie(setting, seed) < std::tie(other.setting, other.seed);
    }
  };
  std::vector<Job> jobs;  // Those of the latest command come first, in its order.

  // All that decides the job's result.
  Choices choices_for(const Job& job) const;

  static SweepPlan read(const Path& folder);
  void write(const Path& folder) const;
};

}  // namespace tapewalk
