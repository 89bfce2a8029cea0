#pragma once

#include "apps/command/commands.hpp"

namespace tapewalk {

// The program's own environments, the built-in ones, the landers, and any "gym:ID". The program
// must outlive it.
Catalog catalog_of(const Program& program);

// The flags that a command needs, beside a stored run, to get at this environment again.
std::vector<std::string> flags_to_reach(const Program& program, const std::string& env);

}  // namespace tapewalk
