#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tapewalk {

// Without the spaces around it.
std::string_view trimmed(std::string_view text);

// Trimmed and in lower case: how names are compared.
std::string folded(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

// Which of `names` the text is, in any letter case. If none, the error offers them all.
int index_of_name(std::string_view text, const std::vector<std::string>& names);

// The number that the text is, apart from spaces around it. 1e999 rounds to infinity.
std::optional<double> to_number(std::string_view text);

// A number as people type one: 1000, 1e6, 0.99. It must lie from `low` to `high`.
double parse_number(const std::string& text, double low, double high);
std::int64_t parse_whole_number(const std::string& text, std::int64_t low, std::int64_t high);

}  // namespace tapewalk
