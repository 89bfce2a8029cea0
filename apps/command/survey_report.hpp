#pragma once

// What `tapewalk estimators` shows to people: the same sections in a terminal and on a page.

#include "base/files.hpp"
#include "lab/survey.hpp"

namespace tapewalk {

std::string survey_text(const Survey& found);

// report.html and its charts. `command` is the one that made them.
void write_survey_page(const Survey& found, const std::string& command, const Path& out);

}  // namespace tapewalk
