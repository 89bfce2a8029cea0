#include "base/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

#include "base/error.hpp"

namespace tapewalk {

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](unsigned char c) { return c <= ' '; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string folded(std::string_view text) {
  std::string result(trimmed(text));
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
  return fmt::to_string(fmt::join(parts, separator));
}

int index_of_name(std::string_view text, const std::vector<std::string>& names) {
  for (int i = 0; i < std::ssize(names); ++i) {
    if (folded(names[i]) == folded(text)) return i;
  }
  fail("\"{}\" is not one of: {}", text, join(names));
}

std::optional<double> to_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc::invalid_argument || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

double parse_number(const std::string& text, double low, double high) {
  const double value = to_number(text).value_or(NAN);
  require(!std::isnan(value), "\"{}\" is not a number", text);
  require(value >= low && value <= high, "{} is out of range: it must be from {} to {}", text, low,
          high);
  return value;
}

std::int64_t parse_whole_number(const std::string& text, std::int64_t low, std::int64_t high) {
  const double value = parse_number(text, static_cast<double>(low), static_cast<double>(high));
  require(value == std::floor(value), "{} is not a whole number", text);
  return static_cast<std::int64_t>(value);
}

}  // namespace tapewalk
