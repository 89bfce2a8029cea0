#pragma once

// A Reasoner's work into a run folder.

#include "apps/run/config.hpp"
#include "apps/run/reasoning_page.hpp"
#include "apps/run/run.hpp"

namespace tapewalk {

// The settings that each request asks for. Throws an Error that names the flag or file at fault. A
// setting that does nothing in any of them is a fault.
std::vector<ReasoningSettings> resolve_reasoning(const std::vector<Request>& requests,
                                                 const std::vector<TokenTaskKind>& own);

// Every setting that some task's run can have.
std::vector<KnownSetting> known_reasoning_settings(const std::vector<TokenTaskKind>& own);

struct ReasoningOutcome {
  Summary summary;
  std::optional<ReasoningResults> results{};  // If the run got to its end.
  bool is_task_at_fault = false;              // For the summary's failure.
};

// As train() does for a Trainer. on_step is called after each step of either phase.
ReasoningOutcome reason(const ReasoningSettings& settings, const RunOptions& options = {},
                        const std::function<void(const Reasoner&, const Metrics&)>& on_step = {});

// How much of the work is done, by the number of replies that it has taken.
double fraction_done(const Reasoner& reasoner);

}  // namespace tapewalk
