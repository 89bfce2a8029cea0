#pragma once

// Blank lines cut a lesson's output into parts. Its chapter shows them all, in order, each in a
// block under one of two comments:
//
//   <!-- output -->           The words must match, and each number to its last digit, give or take
//                             one for rounding.
//   <!-- output: varies -->   Training makes rounding grow, so the numbers depend on the machine.
//                             The words must match, and those include the lesson's claims.

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tapewalk {

inline std::vector<std::string> parts_of(const std::string& output) {
  std::vector<std::string> parts{""};
  for (const std::string& line : split(output, '\n')) {
    if (line.empty()) parts.emplace_back();
    if (!line.empty()) parts.back() += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  std::erase(parts, "");
  return parts;
}

// The page, with replace(shown, printed, varies) in each of its blocks.
template <class Replace>
std::string for_each_shown(std::string page, const std::string& output, const Replace& replace) {
  const std::vector<std::string> parts = parts_of(output);
  const std::string fence = " -->\n```text\n";
  std::size_t count = 0;
  for (std::size_t at = 0; (at = page.find("<!-- output", at)) != std::string::npos; ++at) {
    const bool varies = page.substr(at).starts_with("<!-- output: varies" + fence);
    require(varies || page.substr(at).starts_with("<!-- output" + fence),
            "an output's comment must stand right above a ```text block");
    require(count < parts.size(), "the lesson prints {} parts; its chapter shows more", count);
    const std::size_t first = page.find(fence, at) + fence.size();
    const std::size_t size = page.find("```", first) - first;
    page.replace(first, size, replace(page.substr(first, size), parts[count++], varies));
  }
  require(count == parts.size(), "the lesson prints {} parts; its chapter shows {}", parts.size(),
          count);
  return page;
}

inline bool is_same_output(const std::string& shown, const std::string& printed, bool varies) {
  const std::regex number(R"(-?\d+(?:\.(\d+))?(?:e([-+]\d+))?)");
  const auto words_of = [&](const std::string& text) {
    std::string words = std::regex_replace(text, number, "#");
    std::erase(words, ' ');
    return words;
  };
  const auto is_near = [](const std::smatch& a, const std::smatch& b) {
    const int exponent = a[2].matched ? std::stoi(a[2]) : 0;
    const double last_digit = a[1].matched ? std::pow(10, exponent - a[1].length()) : 0;
    return std::abs(std::stod(a[0]) - std::stod(b[0])) <= 1.01 * last_digit;
  };
  const std::sregex_iterator end;
  return words_of(shown) == words_of(printed) &&
         (varies ||
          std::equal(std::sregex_iterator(shown.begin(), shown.end(), number), end,
                     std::sregex_iterator(printed.begin(), printed.end(), number), end, is_near));
}

inline void check_shown_output(const std::string& page, const std::string& output) {
  for_each_shown(page, output, [](const auto& shown, const auto& printed, bool varies) {
    require(is_same_output(shown, printed, varies),
            "the chapter shows\n{}\nbut the lesson prints\n{}\n./run figures copies it in", shown,
            printed);
    return shown;
  });
}

inline std::string with_shown_output(const std::string& page, const std::string& output) {
  return for_each_shown(page, output,
                        [](const auto&, const auto& printed, bool) { return printed; });
}

}  // namespace tapewalk
