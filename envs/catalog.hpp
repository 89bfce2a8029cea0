#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "envs/environment.hpp"

namespace tapewalk {

// The environments that a program knows by name.
struct Catalog : std::vector<std::shared_ptr<const Environment>> {
  using vector::vector;
  Catalog(vector listed) : vector(std::move(listed)) {}

  // If set, it makes those that are too many to list, and gives null for any other name.
  std::function<const Environment*(std::string_view name, const Choices& options)> unlisted{};
};

const Catalog& built_in_environments();

// By name, in any letter case. The error for an unknown name offers the known ones.
const Environment& find_environment(std::string_view name,
                                    const Catalog& catalog = built_in_environments(),
                                    const Choices& options = {});

}  // namespace tapewalk
