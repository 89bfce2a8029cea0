#pragma once

#include "apps/command/commands.hpp"
#include "lab/statistics.hpp"

namespace tapewalk {

// One setting of a comparison, of `train` or of `reason`: all that it takes to run it on any seed.
struct Recipe {
  std::string command;
  Choices choices;  // With the first seed.
  int threads;      // For the whole comparison. Each run takes one.
  RunOptions options;

  // What its first updates measure at seed 0. Whatever is edited in a network, a task or an
  // algorithm nearly always shows in these.
  std::function<Sample()> first_updates;

  std::function<std::string(std::int64_t seed)> config;
  std::function<Summary(std::int64_t seed, const RunOptions&)> run;
};

// One for each request. All are checked before any is run. The program must outlive them.
std::vector<Recipe> recipes_for(const Program& program, std::vector<Request> requests);

}  // namespace tapewalk
