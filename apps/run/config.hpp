#pragma once

// The JSON files of a folder, and a command that repeats a run.

#include <nlohmann/json_fwd.hpp>

#include "base/fields.hpp"
#include "base/files.hpp"

namespace tapewalk {

using Json = nlohmann::json;

inline constexpr int json_format_version = 1;  // Every such file has it as "format_version".

// On one line by default. NaN becomes null, and a user's text that is not UTF-8 is mended.
std::string json_text(const Json& value, int indent = -1);

void write_json(const Path& path, Json object, Durable durable = Durable::no);

// Passes the file's object to `read`. If that does not find what it needs, the file is damaged, and
// the error ends with `advice`.
void read_json(const Path& path, const char* advice, const std::function<void(const Json&)>& read);

// A file that a user may have written. Each value is as it would be typed after its flag. An
// environment's option is "env.NAME".
Choices read_choices(const Path& path);

std::string config_json(const Fields& settings);

// "--lr", "0.01", ... for each choice.
std::vector<std::string> flags_of(const Choices& choices);

// One line for a POSIX shell, on which each word stays one word.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace tapewalk
