#pragma once

// What a run of `reason` shows.

#include "apps/report/page.hpp"
#include "apps/run/history.hpp"
#include "language/reasoner.hpp"

namespace tapewalk {

struct ReasoningResults {
  Exam before, after;        // Of GRPO, on the same prompts.
  std::vector<Reply> group;  // As GRPO's first step could have met it, with its advantages.

  static ReasoningResults of(const Reasoner& reasoner);

  Table figures() const;
  Table samples() const;
};

// A run that is not over has no results yet.
void add_reasoning(Page& page, const TokenTask::Spec& task,
                   const std::optional<ReasoningResults>& results, const History& grpo,
                   const History& imitation);

}  // namespace tapewalk
