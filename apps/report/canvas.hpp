#pragma once

#include "apps/report/drawings.hpp"

namespace tapewalk {

// Draws strokes in a terminal, with Braille characters of 2 x 4 dots. Returns a string for each
// row.
std::vector<std::string> to_braille(const std::vector<Stroke>& picture, int columns, int rows);

}  // namespace tapewalk
