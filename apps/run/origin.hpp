#pragma once

// What decides a run beside its settings. Runs are pooled only if all of this agrees.

#include "base/files.hpp"
#include "rl/training/trainer.hpp"

namespace tapewalk {

// Hashes by name, as a run's origin.json has them:
//   program_hash  of the running program's file, with every network and algorithm in it
//   source_hash   of a Python environment's source
//   start_hash    of the starting weights, where the program and the seed do not decide them
using Origin = std::map<std::string, std::string>;

Origin origin_of_program();

// One that goes on from a checkpoint has its start_hash already, and its start may be gone.
Origin origin_of(const Trainer& trainer, const Networks& networks, Trainer::Start start);

}  // namespace tapewalk
