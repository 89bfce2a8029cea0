#pragma once

#include "apps/command/grid.hpp"

namespace tapewalk {

// Trains the runs of the grid that are not done yet, one on each thread, until all are or a stop is
// asked for. The terminal and the folder's page show how far it has come. A run that fails is
// named, and the others go on.
void run_sweep(const Grid& grid, const Path& out, const std::string& metric);

}  // namespace tapewalk
