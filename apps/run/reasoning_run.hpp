#pragma once

#include "apps/run/run.hpp"
#include "language/reasoner.hpp"

namespace tapewalk {

using OnReasoningStep = std::function<void(const Reasoner&, const Metrics&)>;  // Of either phase.

// A Reasoner's work into a run folder, as train() does a Trainer's.
Summary reason(const ReasoningSettings& settings, const RunOptions& options = {},
               const OnReasoningStep& on_step = {});

}  // namespace tapewalk
