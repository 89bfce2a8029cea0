#pragma once

#include "apps/report/page.hpp"
#include "apps/run/history.hpp"
#include "apps/run/run.hpp"

namespace tapewalk {

// The report of one training run.
Page run_page(Trainer& trainer, const Summary& summary, const History& history,
              const RunOptions& options);

// Adds a chart for each logged quantity. curves_of(column) gives the curves of that log column.
void add_log_charts(Page& page,
                    const std::function<std::vector<Curve>(const std::string&)>& curves_of);

}  // namespace tapewalk
