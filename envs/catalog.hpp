#pragma once

#include <memory>
#include <vector>

#include "envs/environment.hpp"

namespace tapewalk {

using Catalog = std::vector<std::shared_ptr<const Environment>>;

const Catalog& built_in_environments();

// By name, in any letter case. The error for an unknown name offers the known ones.
const Environment& find_environment(std::string_view name,
                                    const Catalog& catalog = built_in_environments());

}  // namespace tapewalk
