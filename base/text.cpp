#include "base/text.hpp"

#include <cctype>
#include <cmath>
#include <cstdlib>

#include "base/error.hpp"

namespace tapewalk {

std::string folded(std::string_view text) {
  std::string result(text);
  result.erase(result.find_last_not_of(" \t\r\n") + 1);
  result.erase(0, result.find_first_not_of(" \t\r\n"));
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char c : text) {
    if (c == separator) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text.append(i == 0 ? "" : separator).append(parts[i]);
  return text;
}

int index_of_name(std::string_view text, const std::vector<std::string>& names) {
  for (int i = 0; i < std::ssize(names); ++i) {
    if (folded(names[i]) == folded(text)) return i;
  }
  fail("\"{}\" is not one of: {}", text, join(names));
}

double parse_number(const std::string& text, double low, double high) {
  const std::string digits = folded(text);
  char* end = nullptr;
  const double value = std::strtod(digits.c_str(), &end);
  require(!digits.empty() && end == digits.c_str() + digits.size() && !std::isnan(value),
          "\"{}\" is not a number", text);
  require(value >= low && value <= high, "{} is out of range: it must be from {} to {}", digits, low,
          high);
  return value;
}

std::int64_t parse_whole_number(const std::string& text, std::int64_t low, std::int64_t high) {
  const double value = parse_number(text, static_cast<double>(low), static_cast<double>(high));
  require(value == std::floor(value), "{} is not a whole number", text);
  return static_cast<std::int64_t>(value);
}

}  // namespace tapewalk
