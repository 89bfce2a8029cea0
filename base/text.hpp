#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tapewalk {

// In lower case and without the spaces around it: how names are compared.
std::string folded(std::string_view text);

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

// Which of `names` the text is, in any letter case. If none, the error offers them all.
int index_of_name(std::string_view text, const std::vector<std::string>& names);

// A number as people type one: 1000, 1e6, 0.99. It must lie from `low` to `high`.
double parse_number(const std::string& text, double low, double high);
std::int64_t parse_whole_number(const std::string& text, std::int64_t low, std::int64_t high);

}  // namespace tapewalk
