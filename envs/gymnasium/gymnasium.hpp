#pragma once

#include "envs/environment.hpp"

namespace tapewalk {

// Whatever gymnasium.make(id, **options) gives in the interpreter `python`, under the name
// "gym:ID". Each group of copies runs in a Python process of its own; nothing links to Python.
std::shared_ptr<Environment> make_gymnasium(const std::string& id, const Choices& options = {},
                                            const std::string& python = "python3");

// Whether making this ID can import a module that is not Gymnasium's own.
bool imports_a_module(std::string_view id);

}  // namespace tapewalk
