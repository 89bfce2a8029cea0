#pragma once

// What the page of a run of `train` shows.

#include "apps/report/page.hpp"
#include "apps/run/run.hpp"

namespace tapewalk {

// Whether and when the run reached its task's reward threshold.
void add_verdict(Page& page, const Summary& summary);

void add_figures(Page& page, const Summary& summary);

// The policy before training and now, the latter played in the way that gave it its score.
void add_replays(Page& page, const Summary& summary, Trainer& trainer, const RunOptions& options);

}  // namespace tapewalk
