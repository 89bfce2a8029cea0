#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// For a remake(): declares the option hide_speeds. If that is set, these numbers of the observation
// are always 0, and only a policy that remembers can work them out.
std::shared_ptr<Environment> offer_to_hide_speeds(std::shared_ptr<Environment> environment,
                                                  std::vector<int> speeds, Fields& fields);

}  // namespace tapewalk
