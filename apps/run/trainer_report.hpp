#pragma once

// The parts of a run's page that come from a Trainer.

#include "apps/run/run.hpp"
#include "apps/run/run_page.hpp"

namespace tapewalk {

// With its title, its settings and its commands.
RunReport report_of(const Trainer& trainer, const RunOptions& options, const Path& folder);

// The policy before training and now, the latter played in the way that gave it its score.
void add_replays(RunReport& report, Trainer& trainer, const RunOptions& options);

// The line for a shell that resumes the run in `folder`.
std::string command_to_go_on(const Settings& settings, const RunOptions& options,
                             const Path& folder);

}  // namespace tapewalk
